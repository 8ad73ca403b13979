package io.graphflux.internal.math;

/**
 * The exponential and the normal distribution from FMAs and one division, which round alike on
 * every machine; library functions do not. Errors stay under 1e-6.
 */
final class Curves {
  static final float LOG2_E = 1.442695f;
  static final float LN2_HIGH = 0.69314575f;
  static final float LN2_LOW = 1.4286068e-6f;

  /** Adding this rounds a float to an integer, and leaves that in its low bits. */
  static final float ROUNDER = 0x1.8p23f;

  static final float E2 = 1f / 2;
  static final float E3 = 1f / 6;
  static final float E4 = 1f / 24;
  static final float E5 = 1f / 120;
  static final float E6 = 1f / 720;

  /** Past this the tail is far below rounding, and stopping keeps subnormal numbers out. */
  static final float TAIL_END = 9;

  static final float DENSITY_AT_ZERO = 0.3989423f;

  // The normal tail is the density times a polynomial in 1 / (1 + P x): Abramowitz and Stegun
  // 26.2.17.
  static final float P = 0.2316419f;
  static final float B1 = 0.31938154f;
  static final float B2 = -0.35656378f;
  static final float B3 = 1.7814779f;
  static final float B4 = -1.8212559f;
  static final float B5 = 1.3302745f;

  private Curves() {}

  /** {@code e^x} for {@code x} from -87 to 0. */
  static float exp(float x) {
    float shifted = Fma.of(x, LOG2_E, ROUNDER);
    float twos = shifted - ROUNDER;
    float r = Fma.of(twos, -LN2_LOW, Fma.of(twos, -LN2_HIGH, x));
    float series = Fma.of(Fma.of(Fma.of(Fma.of(r, E6, E5), r, E4), r, E3), r, E2);
    series = Fma.of(Fma.of(series, r, 1), r, 1);
    return series * Float.intBitsToFloat((Float.floatToRawIntBits(shifted) + 127) << 23);
  }
}
