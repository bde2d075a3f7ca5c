/* Each function runs on the simulator and natively, with the calls above it. None needs a runtime library. */

typedef __INT8_TYPE__ int8_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __INT16_TYPE__ int16_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;
#define INT32_MAX __INT_MAX__
#define INT32_MIN (-INT32_MAX - 1)

/* Keeps a call a call, with the standard convention. */
#define APART __attribute__((noipa))

// @call dot(i16[200], i16[200], 200)
// @call dot(i16[3], i16[3], 3)
// @call dot(i16[1], i16[1], 0)
int dot(const int16_t *a, const int16_t *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// @call fir(i16[40], i16[9], i16[32], 9, 32)
int fir(const int16_t *restrict x, const int16_t *restrict h, int16_t *restrict y, int taps, int n) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = 0; k < taps; k++) sum += x[i + k] * h[k];
    y[i] = sum >> 15;
  }
  return 0;
}

// @call iir(i16[50], i16[51], 12000, -9000, 50)
int iir(const int16_t *x, int16_t *y, int16_t gain, int16_t feedback, int n) {
  for (int i = 0; i < n; i++) y[i + 1] = (gain * x[i] + feedback * y[i]) >> 15;
  return y[n];
}

// @call weighted_sum(i16[37], i16[37], i16[37], -12345, 37)
// @call weighted_sum(i16[1], i16[1], i16[1], 77, 1)
int weighted_sum(const int16_t *restrict a, const int16_t *restrict b, int16_t *restrict c, int16_t m, int n) {
  for (int i = 0; i < n; i++) c[i] = ((m * a[i]) >> 15) + b[i];
  return 0;
}

// @call multiply_words(i32[33], i32[33], 33)
int multiply_words(int *restrict a, const int *restrict b, int n) {
  for (int i = 0; i < n; i++) a[i] *= b[i];
  return 0;
}

// @call matrices(i16[30], i16[42], i32[35], 5, 6, 7)
int matrices(const int16_t *a, const int16_t *b, int *c, int rows, int inner, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int sum = 0;
      for (int k = 0; k < inner; k++) sum += a[i * inner + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
  return 0;
}

// @call half_products(u32[40], i32[40], 40)
int half_products(const unsigned *a, const int *b, int n) {
  unsigned mix = 0;
  for (int i = 0; i < n; i++) {
    mix += (a[i] >> 16) * (uint16_t)b[i];
    mix ^= (int)(uint16_t)a[i] * (b[i] >> 16);
    mix -= ((int)a[i] >> 16) * (int16_t)b[i];
  }
  return mix;
}

// @call saturating_sum(i32[60], i32[60], 60)
int saturating_sum(int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) {
    int64_t sum = (int64_t)a[i] + b[i];
    a[i] = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
  }
  return 0;
}

// @call wide_sum(u32[64], u32[2], 64)
int wide_sum(const unsigned *a, uint64_t *sum, int n) {
  for (int i = 0; i < n; i++) *sum += i & 1 ? a[i] : -(uint64_t)a[i] << 3;
  return *sum >> 32;
}

// @call wide_order(i32[64], 32)
int wide_order(const int64_t *a, int n) {
  int rises = 0;
  for (int i = 1; i < n; i++) rises += (a[i] > a[i - 1]) + 64 * ((uint64_t)a[i] > (uint64_t)a[i - 1]);
  return rises;
}

// @call largest(i32[77], 77)
int largest(const int *a, int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > a[best]) best = i;
  return best;
}

// @call differences(u8[256], u8[256], 256)
int differences(const uint8_t *a, const uint8_t *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += __builtin_abs(a[i] - b[i]);
  return sum;
}

// @call clip(i16[64:-400..400], u8[64], 64)
int clip(const int16_t *restrict a, uint8_t *restrict b, int n) {
  for (int i = 0; i < n; i++) b[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i];
  return 0;
}

// @call add_halves(i16[64], i16[64])
int add_halves(int16_t *restrict a, const int16_t *restrict b) {
#ifdef _TMS320C6400
  typedef int16_t halves __attribute__((vector_size(4)));
  for (int i = 0; i < 32; i++) ((halves *)a)[i] += ((const halves *)b)[i] - ((const halves *)b)[31 - i];
#else /* GCC would put ADD2 on units that lack it before the C64x. */
  for (int i = 0; i < 64; i++) a[i] += b[i] - b[i ^ 62];
#endif
  return 0;
}

// @call histogram(u8[300], u16[16:0], 300)
int histogram(const uint8_t *a, uint16_t *bins, int n) {
  for (int i = 0; i < n; i++) bins[a[i] >> 4]++;
  return 0;
}

// @call sort(i32[40], 40)
int sort(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int value = a[i], j = i;
    for (; j > 0 && a[j - 1] > value; j--) a[j] = a[j - 1];
    a[j] = value;
  }
  return a[n / 2];
}

// @call search(i16{-9,-4,0,3,8,15,16,23,42}, 9, 16)
// @call search(i16{-9,-4,0,3,8,15,16,23,42}, 9, 5)
int search(const int16_t *a, int n, int key) {
  for (int low = 0, high = n; low < high;) {
    int middle = (low + high) / 2;
    if (a[middle] == key) return middle;
    if (a[middle] < key) low = middle + 1;
    else high = middle;
  }
  return -1;
}

// @call copy_string(i8[8], i8{104,-105,33,0,7})
int copy_string(int8_t *to, const int8_t *from) {
  int n = 0;
  while ((to[n] = from[n])) n++;
  return n;
}

// @call overlapping(&1[1], i32[20], 19)
int overlapping(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) to[i] += from[i];
  return 0;
}

// @call crc(u8[50], 50)
int crc(const uint8_t *a, int n) {
  unsigned rest = -1;
  while (n--) {
    rest ^= *a++;
    for (int bit = 0; bit < 8; bit++) rest = rest & 1 ? rest >> 1 ^ 0xEDB88320 : rest >> 1;
  }
  return ~rest;
}

// @call shifts(u32[64], 64)
int shifts(unsigned *a, int n) {
  for (int i = 0; i < n; i++) {
    unsigned x = a[i], by = i & 31;
    a[i] = (x << by | x >> (-by & 31)) + ((int)x >> by) + (x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24);
    a[i] += __builtin_clz(x >> by | 1) + (x & ~i);
  }
  return 0;
}

// @call fields(u32[20], 20)
int fields(void *memory, int n) {
  struct { int low : 5; unsigned middle : 11; int flag : 1; int high : 15; } *a = memory;
  int sum = 0;
  for (int i = 0; i < n; i++) {
    sum += a[i].low * 3 + a[i].middle - a[i].high;
    a[i].middle = sum;
    a[i].flag = -1;
    a[i].low = 0;
  }
  return sum;
}

// @call unaligned(u8[78], 6)
int unaligned(void *memory, int n) {
  struct __attribute__((packed)) { uint8_t tag; int value; int64_t total; } *a = memory;
  for (int i = 0; i < n; i++) a[i].total += a[i].value ^= a[i].tag;
  return 0;
}

// @call common_divisor(1071, 462)
int common_divisor(unsigned a, unsigned b) {
  while (a != b) a > b ? (a -= b) : (b -= a);
  return a;
}

static const int16_t squares[] = {0, 1, 4, 9, 16, 25, 36, -49};
static int seed = 12345, drawn;

// @call tables(u8[30], 30)
int tables(const uint8_t *a, int n) {
  for (int i = 0; i < n; i++) drawn += squares[a[i] & 7] + "slotwise"[a[i] >> 5] + (seed = seed * 75 + 74);
  return drawn;
}

// @call interpret(u8[80:0..8], 80)
int interpret(const uint8_t *code, int n) {
  int x = 1, y = 2;
  while (n--) switch (*code++) {
      case 0: x += y; break;
      case 1: y ^= x; break;
      case 2: x <<= 3; break;
      case 3: y >>= 1; break;
      case 4: x = -x; /* and on */
      case 5: y += 1000; break;
      case 6: x |= 0x12345; break;
      case 7: y -= x; break;
    }
  return x - y;
}

// @call fibonacci(13)
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// @call twelve(1, -2, 3, -4, 5, -6, 7, -8, 9, -10, 11, -12)
APART int twelve(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
  return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k + 31 * l;
}

// @call pass_twelve(i32[20], 8)
int pass_twelve(int *a, int n) {
  for (; n--; a++) *a = twelve(a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], n);
  return 0;
}

static int negate(int x) { return -x; }
static int triple(int x) { return 3 * x; }
int (*actions[])(int) = {negate, triple};

// @call indirect(i32[16], 16)
int indirect(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = actions[a[i] & 1](a[i]);
  return 0;
}

// @call primes(300)
int primes(int n) {
  uint8_t prime[n];
  int count = 0;
  for (int i = 0; i < n; i++) prime[i] = 1;
  for (int i = 2; i < n; i++) {
    count += prime[i];
    for (int j = 2 * i; j < n; j += i) prime[j] = 0;
  }
  return count;
}

#ifdef FLOATS

// @call float_dot(f32[99], f32[99], f32[1], 99)
int float_dot(const float *a, const float *b, float *result, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *result = sum;
  return 0;
}

// @call float_scale(f32[40], f32[40], 0.3f, 40)
int float_scale(float *restrict y, const float *restrict x, float by, int n) {
  for (int i = 0; i < n; i++) y[i] = by * x[i] - __builtin_fabsf(y[i]);
  return 0;
}

// @call double_polynomial(f64[12], f64[20], 12, 20)
int double_polynomial(const double *c, double *x, int terms, int n) {
  for (int i = 0; i < n; i++) {
    double value = 0;
    for (int k = 0; k < terms; k++) value = value * x[i] + c[k];
    x[i] = value;
  }
  return 0;
}

// @call double_butterflies(f64[32], f64(0.6), f64(-0.8), 16)
int double_butterflies(double *x, double c, double s, int n) {
  for (int i = 0; i < n; i++, x += 2) {
    double re = x[0], im = x[1];
    x[0] = c * re - s * im;
    x[1] = s * re + c * __builtin_fabs(im);
  }
  return 0;
}

// @call float_order(f32[30], f64[30], 30)
// @call float_order(f32{0, -0.0, nan, inf, inf}, f64{nan, 0, 0, -inf, 1}, 5)
int float_order(const float *a, const double *b, int n) {
  int bits = 0;
  for (int i = 1; i < n; i++) {
    bits = bits * 3 + (a[i] < a[i - 1]) + 2 * (a[i] == a[i - 1]) + 4 * (a[i] > 0.25f);
    bits = bits * 5 + (b[i] < b[i - 1]) + 2 * (b[i] == b[i - 1]) + 4 * (b[i] > a[i]);
  }
  return bits;
}

// @call conversions(i32[24], f32[24], f64[24], 24)
int conversions(int *a, float *f, double *d, int n) {
  for (int i = 0; i < n; i++) {
    int x = a[i];
    a[i] = (int)(f[i] * 1e6f) - (int)(d[i] * 1e9);
    f[i] = (float)x + (float)(unsigned)x + (float)d[i];
    d[i] = (double)x * f[i] + (unsigned)x;
  }
  return 0;
}

#endif
