package io.graphflux.internal.math;

import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.math.Tiles.Block;

/**
 * A matrix product. Each element of the result is one chain of FMAs along the shared dimension, in
 * ascending order, so how the result is cut into blocks and threads cannot change a bit of it.
 */
record Product(Matrix left, Matrix right, Transpose transpose, Matrix out, Write write) {

  /** Work on some rows and columns of the result. */
  interface BlockTask {
    void run(int row, int rows, int column, int columns);
  }

  int depth() {
    return transpose == Transpose.LEFT ? left.rows() : left.columns();
  }

  /** Works the product out by {@link Tiles}, at any size. */
  void runDense() {
    forBlocks(Tiles.SIDE, Tiles.SIDE, Tiles.PANEL, this::block);
  }

  /** Covers the result with even blocks of at most this size, enough for all threads. */
  void forBlocks(int maxRows, int maxColumns, int columnUnit, BlockTask task) {
    if (out.size() == 0) {
      return;
    }
    int columns = evenPart(out.columns(), Math.ceilDiv(out.columns(), maxColumns), columnUnit);
    int across = Math.ceilDiv(out.columns(), columns);
    int down = Math.ceilDiv(out.rows(), maxRows);
    int threads = Parallel.threads();
    boolean worthSharing = out.size() * depth() > 1 << 20;
    while (worthSharing && down * across < 8 * threads && down * across % threads != 0) {
      down++;
    }
    int rows = evenPart(out.rows(), down, FloatOps.TILE_ROWS);
    Parallel.forEach(
        Math.ceilDiv(out.rows(), rows) * across,
        block -> {
          int row = block / across * rows;
          int column = block % across * columns;
          task.run(
              row,
              Math.min(rows, out.rows() - row),
              column,
              Math.min(columns, out.columns() - column));
        });
  }

  private static int evenPart(int total, int parts, int unit) {
    return Math.ceilDiv(Math.ceilDiv(total, parts), unit) * unit;
  }

  private void block(int row, int rows, int column, int columns) {
    Scratch scratch = Scratch.get();
    float[] a = scratch.floats(0, Tiles.SHEET);
    float[] b = scratch.floats(1, Tiles.SHEET);
    float[] c = scratch.floats(2, Tiles.SHEET);
    Block sums = new Block(out, row, rows, column, columns);
    sums.start(write, c);
    for (int k = 0; k < depth(); k += Tiles.SIDE) {
      int depth = Math.min(Tiles.SIDE, depth() - k);
      if (transpose == Transpose.LEFT) {
        new Block(left, k, depth, row, rows).read(a);
        new Block(right, k, depth, column, columns).read(b);
        Tiles.multiplyTurned(a, b, c, rows, columns, depth);
        continue;
      }
      if (transpose == Transpose.RIGHT) {
        new Block(right, column, columns, k, depth).packTurned(b, a);
      } else {
        new Block(right, k, depth, column, columns).pack(b, a);
      }
      new Block(left, row, rows, k, depth).read(a);
      Tiles.multiply(a, b, c, rows, columns, depth);
    }
    sums.write(c);
  }
}
