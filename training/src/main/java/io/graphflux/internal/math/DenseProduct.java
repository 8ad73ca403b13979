package io.graphflux.internal.math;

import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.math.Tiles.Block;

/** Multiplies matrices of any size, by {@link Tiles}. */
final class DenseProduct {
  private DenseProduct() {}

  static void run(Product product) {
    product.forBlocks(
        Tiles.SIDE,
        Tiles.SIDE,
        Tiles.PANEL,
        (row, rows, column, columns) -> block(product, row, rows, column, columns));
  }

  private static void block(Product product, int row, int rows, int column, int columns) {
    Scratch scratch = Scratch.get();
    float[] a = scratch.floats(0, Tiles.SHEET);
    float[] b = scratch.floats(1, Tiles.SHEET);
    float[] c = scratch.floats(2, Tiles.SHEET);
    Block out = new Block(product.out(), row, rows, column, columns);
    out.start(product.write(), c);
    for (int k = 0; k < product.depth(); k += Tiles.SIDE) {
      int depth = Math.min(Tiles.SIDE, product.depth() - k);
      if (product.transpose() == Transpose.LEFT) {
        new Block(product.left(), k, depth, row, rows).read(a);
        new Block(product.right(), k, depth, column, columns).read(b);
        Tiles.multiplyTurned(a, b, c, rows, columns, depth);
        continue;
      }
      if (product.transpose() == Transpose.RIGHT) {
        new Block(product.right(), column, columns, k, depth).packTurned(b, a);
      } else {
        new Block(product.right(), k, depth, column, columns).pack(b, a);
      }
      new Block(product.left(), row, rows, k, depth).read(a);
      Tiles.multiply(a, b, c, rows, columns, depth);
    }
    out.write(c);
  }
}
