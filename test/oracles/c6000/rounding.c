/* Reads pairs of doubles, and writes what the host's FPU makes of each in the C6000's four rounding modes. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  double in[2];
  while (fread(in, sizeof in, 1, stdin))
    for (int mode = 0; mode < 4; mode++) {
      fesetround(FE_TONEAREST);
      volatile double x = in[0], y = in[1];
      volatile float a = x, b = y;
      fesetround(modes[mode]);
      double out[] = {a + b, a - b, a * b, x + y, x - y, x * y, a * y, (float)x, nearbyint(x), nearbyintf(a)};
      fwrite(out, sizeof out, 1, stdout);
    }
}
