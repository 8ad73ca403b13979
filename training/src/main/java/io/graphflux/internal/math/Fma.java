package io.graphflux.internal.math;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/**
 * Fused multiply-adds with the bits of {@link Math#fma}, at a usable speed on processors that lack
 * the instruction, as many virtual machines do. There the JDK computes with {@code BigDecimal}.
 *
 * <p>The product of two floats is exact as a double. Adding in double and then rounding to float
 * rounds twice, which is wrong only if the first rounding lands halfway between two floats. Such a
 * sum is rounded to odd instead (Boldo and Melquiond, 2008), which keeps what the second needs.
 */
final class Fma {
  static final boolean IN_HARDWARE = inHardware();

  /** All zero in a double that is halfway between two floats, even two subnormal ones. */
  private static final long BELOW_HALF = (1L << 28) - 1;

  /** Narrower vectors have no instructions to convert between floats and doubles on x86. */
  private static final boolean VECTORS = RowSums.VECTORS && RowSums.LANES >= 8;

  private Fma() {}

  static float of(float a, float b, float c) {
    return IN_HARDWARE ? Math.fma(a, b, c) : inDoubles(a, b, c);
  }

  static float inDoubles(float a, float b, float c) {
    double product = (double) a * b;
    double sum = product + c;
    long bits = Double.doubleToRawLongBits(sum);
    if ((bits & BELOW_HALF) != 0) {
      return (float) sum;
    }
    double added = sum - product;
    double lost = (product - (sum - added)) + (c - added);
    return (float) (lost > 0 ? Math.nextUp(sum) : lost < 0 ? Math.nextDown(sum) : sum);
  }

  /** Adds {@code factor} times {@code count} elements of a row to sums, without the instruction. */
  static void addRow(float factor, float[] row, int at, float[] sums, int to, int count) {
    // Masks and means are made of these factors, whose products are exact as floats.
    boolean exact = factor == 0 || Math.abs(factor) == 1;
    int done = 0;
    if (VECTORS) {
      done =
          exact
              ? VectorFma.addExactly(factor, row, at, sums, to, count)
              : VectorFma.add(factor, row, at, sums, to, count);
    }
    for (int j = done; j < count; j++) {
      sums[to + j] =
          exact
              ? factor * row[at + j] + sums[to + j]
              : inDoubles(factor, row[at + j], sums[to + j]);
    }
  }

  private static boolean inHardware() {
    try {
      HotSpotDiagnosticMXBean jvm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return jvm == null || jvm.getVMOption("UseFMA").getValue().equals("true");
    } catch (IllegalArgumentException _) {
      return true; // Another JVM than HotSpot, which cannot be asked.
    }
  }
}
