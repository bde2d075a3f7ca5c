/**
 * A valid call of each routine that TI's libraries ship both as linear and as scheduled code, with the cycles that
 * the formula in its header gives for that call. `returns` counts the words of its result.
 */
export interface Twin {
  readonly name: string;
  readonly args: string;
  readonly formula: number;
  readonly returns?: 1 | 2;
}

const twin = (name: string, args: string, formula: number, returns?: 1 | 2): Twin => ({ name, args, formula, returns });

/** Where both generations take the same arguments. */
function both(name: string, args: string, c62x: number, c64x: number, returns?: 1): Twin[] {
  return [twin(`c62x-${name}`, args, c62x, returns), twin(`c64x-${name}`, args, c64x, returns)];
}

const float = (name: string, args: string, formula: number, returns?: 1 | 2) =>
  twin(`c67x-DSPF_${name}`, args, formula, returns);

const threshold = 'u8[256], u8[256], 32, 8, 100';
const reversed = Array.from({ length: 64 }, (_, at) =>
  Number.parseInt([...at.toString(2).padStart(6, '0')].reverse().join(''), 2),
);
const small = (count: number) => `i16[${count}:-200..200]`;
const fft16r = `64, ${small(128)}, i16[128], u8{${reversed}}, i16[128], 4, 0, 64`;
const fft32 = (twiddles: string) => `${twiddles}[128], 64, i32[128:-99999..99999], i32[128]`;
const fir = `${small(80)}, ${small(16)}, i16[64], 16, 64`;

export const twins: readonly Twin[] = [
  ...both('bexp', 'i32[64:-99999..99999], 64', 64 + 17, 64 / 2 + 21, 1),
  ...both('blk_eswap1', 'u32[64], u32[64], 64', 20 + 1.5 * 64, 20 + 64 / 4),
  ...both('blk_eswap2', 'u32[128], u32[128], 64', 20 + 3 * 64, 20 + 64 / 2),
  twin('c62x-corr_gen', `${small(72)}, ${small(8)}, i16[72], 8, 72`, ((72 - 8 + 24) * 8) / 2 + 36),
  twin('c64x-corr_gen', `${small(72)}, ${small(8)}, i32[72], 8, 72`, 8 * ((72 - 8 + 8) / 4 + 11) + 38),
  ...both('dilate_bin', 'u8[256:0..3], u8[80], i8[9], 80', (80 / 4) * 5 + 39, (80 / 8) * 7 + 25),
  ...both('dotprod', 'i16[200], i16[200], 200', 200 / 2 + 12, 200 / 4 + 16, 1),
  ...both('fdct_8x8', `${small(448)}, 6`, 48 + 160 * 6, 50 + 76 * 6),
  twin('c62x-idct_8x8', `${small(448)}, 6`, 62 + 168 * 6),
  twin('c64x-idct_8x8_0', `${small(448)}, 6`, 62 + 92 * 6),
  ...both('fft16x16r', fft16r, 2.5 * 64 * 3 - 64 / 2 + 164, 2 * ((5 * 64) / 4 + 25) + (5 * 64) / 4 + 26),
  twin('c64x-fft', `i16[128], 64, ${small(128)}, i16[128]`, 1.25 * 64 * 3 - 0.5 * 64 + 23 * 3 - 1),
  twin('c64x-fft16x16t', `i16[128], 64, ${small(128)}, i16[128]`, ((10 * 64) / 8 + 19) * 2 + (64 / 8 + 2) * 7 + 28),
  twin('c64x-fft16x32', fft32('i16'), ((13 * 64) / 8 + 24) * 2 + (64 + 8) * 1.5 + 27),
  twin('c64x-ifft16x32', fft32('i16'), ((13 * 64) / 8 + 25) * 2 + (64 + 8) * 1.5 + 30),
  twin('c64x-fft32x32', fft32('i32'), ((64 / 4 + 1) * 10 + 10) * 2 + 6 * (64 / 4 + 2) + 27),
  twin('c64x-ifft32x32', fft32('i32'), ((64 / 4 + 1) * 10 + 10) * 2 + 6 * (64 / 4 + 2) + 27),
  twin('c64x-fir_gen', fir, ((11 + 16) * 64) / 4 + 15),
  twin('c64x-fir_r4', fir, ((8 + 16) * 64) / 4 + 9),
  twin('c64x-fir_r8', fir, (16 * 64) / 4 + 17),
  twin('c64x-fir_sym', `${small(96)}, ${small(17)}, i16[64], 16, 64, 8`, (((10 * 16) / 8 + 15) * 64) / 4 + 26),
  ...both('histogram', 'u8[512], 512, 1, u16[1024:0], u16[256:0..9]', (9 / 8) * 512 + 560, (9 * 512) / 8 + 228),
  twin('c64x-iir', 'i16[36], i16[36], i16[32], i16[5], i16[5], 32', 4 * 32 + 21),
  ...both(
    'iirlat',
    `i16[16], 16, ${small(10)}, 10, i32[11:-999..999], i16[16]`,
    (2 * 10 + 8) * 16 + 5,
    (2 * 10 + 7) * 16 + 9,
  ),
  ...both('mad_16x16', 'u8[768], u8[256], 32, 4, 4, u32[2]', (463 * 4 * 4) / 2 + 21, 38 * 4 * 4 + 20),
  twin('c64x-mat_trans', 'i16[240], 20, 12, i16[240]', (0.5 * 20 + 2) * 12 + 11),
  ...both('minerror', `${small(2304)}, ${small(9)}, i32[1]`, 1189, 593, 1),
  ...both('mul32', 'i32[64], i32[64], i32[64], 64', 1.5 * 64 + 24, 9 * (64 / 8) + 18),
  ...both('neg32', 'i32[64], i32[64], 64', 64 + 18, 64 / 2 + 19),
  ...both('pix_expand', '256, u8[256], i16[256]', 0.5 * 256 + 26, (3 * 256) / 16 + 15),
  ...both('q15tofl', 'i16[64], f32[64], 64', (5 / 2) * 64 + 18, 14 + 2 * 64),
  ...both('quantize', 'i16[512], 8, 64, i16[64], 15', 25 + (64 / 16) * (4 + 8 * 12), 26 + (64 / 16) * 8 * 8),
  ...both('sad_16x16', 'u8[256], u8[768], 32', 272, 67, 1),
  ...both('thr_gt2max', threshold, 24 + (9 * 256) / 16, 0.1875 * 256 + 22),
  ...both('thr_gt2thr', threshold, 256 + 20, 0.125 * 256 + 20),
  ...both('thr_le2min', threshold, 24 + (9 * 256) / 16, 0.1875 * 256 + 22),
  ...both('thr_le2thr', threshold, 256 + 20, 0.125 * 256 + 20),
  ...both('vecsumsq', 'i16[64], 64', 64 / 2 + 19, 64 / 2 + 11, 1),
  ...both('wave_horz', `${small(64)}, i16[8], i16[8], i16[64], 64`, 64 * 4 + 5, 64 * 2 + 25),
  ...both('yc_demux_1', '256, u8[512], i16[256], i16[128], i16[128]', 3 * (256 / 4) + 18, 3 * (256 / 8) + 18),
  ...both(
    'ycbcr422p_',
    'i16{0x2543, 0x3313, -0x0C8A, -0x1A04, 0x408D}, u8[64], u8[32], u8[32], u16[64], 64',
    46 + 64 * 3,
    (12 * 64) / 8 + 50,
  ),

  float('blk_eswap16', 'u16[64], u16[64], 64', 0.625 * 64 + 12),
  float('dp_autocor', 'f64[32], f64[56], 24, 32', 2 * 24 * 32 + (5 / 2) * 32 + 32),
  float('dp_biquad', 'f64[48], f64[3], f64[3:-0.4..0.4], f64[2], f64[48], 48', 16 * 48 + 49),
  float('dp_blk_move', 'f64[64], f64[64], 64', 2 * 64 + 8),
  float('dp_cfftr2', '32, f64[64], f64[64], 1', 4 * 32 * 5 + 16 * 5 + 34),
  float('dp_icfftr2', '32, f64[64], f64[64], 1', 4 * 32 * 5 + 16 * 5 + 34),
  float('dp_cfftr4_dif', 'f64[128], f64[128], 64', 14 * 64 * 3 + 46),
  float('dp_dotp_cplx', 'f64[64], f64[64], 32, f64[1], f64[1]', 8 * 32 + 29),
  float('dp_fir_cplx', 'f64[104]+30, f64[32], f64[72], 16, 36', 8 * 16 * 36 + 5 * 36 + 30),
  float('dp_fir_gen', 'f64[48], f64[16], f64[32], 16, 32', (16 * 8 + 10) * (32 / 4) + 32),
  float('dp_fir_r2', 'f64[48], f64[16], f64[32], 16, 32', (8 * 16 + 10) * (32 / 4) + 32),
  float('dp_fircirc', 'f64[32], f64[16], f64[32], 6, 7, 16, 32', (2 * 16 + 2) * 32 + 38),
  float('dp_lms', 'f64[64]+1, f64[24], f64[36], f64[36], f64(0.01), f64(0.5), 24, 36', (4 * 24 + 47) * 36 + 27, 2),
  float('dp_mat_mul', 'f64[48], 6, 8, f64[32], 4, f64[24]', 2 * 6 * 8 * 4 + 18 * 2 * 3 + 40),
  float('dp_mat_trans', 'f64[200], 10, 20, f64[200]', 2 * 10 * 20 + 15),
  float('dp_maxidx', 'f64[60], 60', (4 * 60) / 3 + 22, 1),
  float('dp_maxval', 'f64[60], 60', (7 * 60) / 6 + 31, 2),
  float('dp_minval', 'f64[60], 60', (7 * 60) / 6 + 31, 2),
  float('dp_vecmul', 'f64[100], f64[100], f64[100], 100', (4 * 100) / 2 + 13),
  float('dp_vecsum_sq', 'f64[100], 100', (4 * 100) / 2 + 33, 2),
  float('fltoq15', 'f32[64], i16[64], 64', 64 + 17),
  float('q15tofl', 'i16[64], f32[64], 64', 3 * 15 + 20),
  float('sp_cfftr2_dit', 'f32[128], f32[64], 64', 2 * 64 * 6 + 42),
  float('sp_cfftr4_dif', 'f32[128], f32[128], 64', ((14 * 64) / 4 + 23) * 3 + 20),
  float('sp_icfftr2_dif', 'f32[128], f32[64], 64', 2 * 64 * 6 + 37),
  float('sp_convol', 'f32[56], f32[20], f32[32], 20, 32', (20 / 2) * 32 + (32 / 2) * 5 + 9),
  float('sp_dotp_sqr', '0.5, f32[64], f32[64], f32[1], 64', 64 + 23, 1),
  float('sp_dotprod', 'f32[64], f32[64], 64', 64 / 2 + 25, 1),
  float('sp_fir_r2', 'f32[88], f32[24], f32[64], 24, 64', (24 * 64) / 2 + 34),
  float('sp_fircirc', 'f32[64], f32[30], f32[100], 6, 7, 30, 100', ((2 * 30 + 10) * 100) / 4 + 18),
  float('sp_iirlat', 'f32[20], 20, f32[12], 12, f32[13], f32[20]', (6 * Math.floor((12 - 1) / 4) + 29) * 20 + 25),
  float('sp_lms', 'f32[64]+2, f32[36], f32[16], f32[16], 0.01, 0.5, 36, 16', (36 + 35) * 16 + 21, 1),
  float('sp_mat_mul_cplx', 'f32[24], 3, 4, f32[32], 4, f32[24]', 2 * 3 * 4 * 4 + 33),
  float('sp_mat_trans', 'f32[200], 10, 20, f32[200]', 2 * 10 * 20 + 7),
  float('sp_maxidx', 'f32[60], 60', (2 * 60) / 3 + 13, 1),
  float('sp_maxval', 'f32[60], 60', (3 * 60) / 6 + 35, 1),
  float('sp_vecmul', 'f32[200], f32[200], f32[200], 200', 2 * 99 + 18),
  float('sp_vecrecip', 'f32[100], f32[100], 100', 8 * 24 + 53),
  float('sp_w_vec', 'f32[200], f32[200], 0.75, f32[200], 200', 2 * 99 + 19),
];

/** Why twins differ by more than the rounding of a float sum, as read from their source. */
export const differences: Readonly<Record<string, string>> = {
  'c62x-corr_gen': 'only in the spare outputs that the header asks for',
  'c67x-DSPF_fltoq15': 'the linear one rounds down, and the scheduled one to nearest',
  'c67x-DSPF_dp_biquad': "the scheduled one reloads each coefficient with its neighbour's low word",
  'c67x-DSPF_dp_fircirc': 'the scheduled one steps 4 samples back for each 4 outputs; its header says forward',
  'c67x-DSPF_dp_lms': 'the scheduled one loads through B15 while that still holds half a product',
  'c67x-DSPF_dp_fir_cplx': 'the scheduled one issues MV on a unit that ADDDP holds',
  'c67x-DSPF_dp_maxval': 'the scheduled one issues SUB on a unit that CMPGTDP holds',
  'c67x-DSPF_dp_minval': 'the scheduled one issues SUB on a unit that CMPLTDP holds',
};
