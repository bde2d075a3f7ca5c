/* Plain C for some of the jobs that TI's loops do. Each iteration reads the number of bytes in its comment. */
#define JOB(name, type) int name(type *restrict x, type *restrict y, type *restrict r, int n)
#define EACH for (int i = 0; i < n; i++)
typedef unsigned char byte;

/* 4 */ JOB(dotprod, short) { int sum = 0; EACH sum += x[i] * y[i]; return sum; }
/* 2 */ JOB(vecsumsq, short) { int sum = 0; EACH sum += x[i] * x[i]; return sum; }
/* 4 */ JOB(neg32, int) { EACH r[i] = -x[i]; return 0; }
/* 8 */ JOB(mul32, int) { EACH r[i] = (long long)x[i] * y[i] >> 32; return 0; }
/* 4 */ JOB(bexp, int) { int bits = 0; EACH bits |= x[i] ^ (x[i] >> 31); return bits; }
/* 2 */ JOB(blk_eswap16, unsigned short) { EACH r[i] = x[i] << 8 | x[i] >> 8; return 0; }
/* 4 */ JOB(blk_eswap32, unsigned) {
  EACH r[i] = x[i] << 24 | (x[i] & 0xff00) << 8 | (x[i] >> 8 & 0xff00) | x[i] >> 24;
  return 0;
}
/* 1 */ JOB(pix_expand, byte) { EACH ((short *)r)[i] = x[i]; return 0; }
/* 2 */ JOB(sad_16x16, byte) { int sum = 0; EACH sum += __builtin_abs(x[i] - y[i]); return sum; }
/* 1 */ JOB(thr_gt2max, byte) { byte limit = *y; EACH r[i] = x[i] > limit ? 255 : x[i]; return 0; }
/* 1 */ JOB(thr_gt2thr, byte) { byte limit = *y; EACH r[i] = x[i] > limit ? limit : x[i]; return 0; }
/* 1 */ JOB(thr_le2min, byte) { byte limit = *y; EACH r[i] = x[i] <= limit ? 0 : x[i]; return 0; }
/* 1 */ JOB(thr_le2thr, byte) { byte limit = *y; EACH r[i] = x[i] <= limit ? limit : x[i]; return 0; }

#ifdef FLOATS
/* 8 */ JOB(sp_vecmul, float) { EACH r[i] = x[i] * y[i]; return 0; }
/* 16 */ JOB(dp_vecmul, double) { EACH r[i] = x[i] * y[i]; return 0; }
/* 8 */ JOB(sp_w_vec, float) { float weight = *x; EACH r[i] = weight * x[i] + y[i]; return 0; }
/* 8 */ JOB(dp_maxval, double) { double most = *y; EACH if (x[i] > most) most = x[i]; *r = most; return 0; }
/* 8 */ JOB(dp_minval, double) { double least = *y; EACH if (x[i] < least) least = x[i]; *r = least; return 0; }
#endif
