package io.graphflux.internal.math;

import static io.graphflux.internal.math.FloatOps.STRIDE;
import static io.graphflux.internal.math.FloatOps.TILE_ROWS;

import io.graphflux.internal.kernels.MathKernels.Write;
import java.util.Arrays;

/**
 * Products of blocks that fit the cache, after Goto and van de Geijn: a tile of the result stays in
 * registers, a panel of the right factor in the first-level cache, and the left one in the second.
 *
 * <p>A <i>sheet</i> is an array of rows that lie {@link FloatOps#STRIDE} apart. Tiles that overhang
 * a block work on stale numbers, which are never copied out.
 */
final class Tiles {
  /** The most rows or columns of a block. */
  static final int SIDE = 256;

  /** The floats of a sheet, or of panels, with room for any block. */
  static final int SHEET = SIDE * STRIDE;

  private static final FloatOps OPS = FloatOps.BEST;

  /** The columns of a tile. Without FMA, arithmetic is the limit and a tile is one whole row. */
  static final int PANEL = Fma.IN_HARDWARE ? 2 * RowSums.LANES : SIDE;

  private Tiles() {}

  /** A part of a matrix, of at most {@link #SIDE} each way. */
  record Block(Matrix matrix, int row, int rows, int column, int columns) {
    /** Some whole rows. */
    static Block of(Matrix matrix, int row, int rows) {
      return new Block(matrix, row, rows, 0, matrix.columns());
    }

    void read(float[] sheet) {
      for (int i = 0; i < rows; i++) {
        matrix.read(matrix.index(row + i, column), sheet, i * STRIDE, columns);
      }
    }

    /** Sets {@code sheet} to what products must be added to. */
    void start(Write write, float[] sheet) {
      if (write == Write.ADD) {
        read(sheet);
      } else {
        Arrays.fill(sheet, 0, rows * STRIDE, 0);
      }
    }

    void write(float[] sheet) {
      for (int i = 0; i < rows; i++) {
        matrix.write(matrix.index(row + i, column), sheet, i * STRIDE, columns);
      }
    }

    /** Writes this block as the right factor of {@link #multiply}, by way of {@code spare}. */
    void pack(float[] panels, float[] spare) {
      for (int k = 0; k < rows; k++) {
        matrix.read(matrix.index(row + k, column), spare, 0, columns);
        for (int j = 0; j < columns; j += PANEL) {
          System.arraycopy(spare, j, panels, j * rows + k * PANEL, PANEL);
        }
      }
    }

    /** As {@link #pack}, for the transpose. Four rows go together, so that writes are adjacent. */
    void packTurned(float[] panels, float[] spare) {
      for (int j = 0; j < rows; j += 4) {
        new Block(matrix, row + j, Math.min(4, rows - j), column, columns).read(spare);
        int at = j / PANEL * PANEL * columns + j % PANEL;
        for (int k = 0; k < columns; k++, at += PANEL) {
          panels[at] = spare[k];
          panels[at + 1] = spare[STRIDE + k];
          panels[at + 2] = spare[2 * STRIDE + k];
          panels[at + 3] = spare[3 * STRIDE + k];
        }
      }
    }
  }

  /** Adds the product of the sheet {@code left} and {@code panels} to the sheet {@code out}. */
  static void multiply(
      float[] left, float[] panels, float[] out, int rows, int columns, int depth) {
    if (!Fma.IN_HARDWARE) {
      for (int at = 0; at < rows * STRIDE; at += STRIDE) {
        for (int k = 0; k < depth; k++) {
          Fma.addRow(left[at + k], panels, k * PANEL, out, at, columns);
        }
      }
      return;
    }
    int tall = tallRows(rows);
    for (int j = 0; j < columns; j += PANEL) {
      for (int i = 0; i < tall; i += TallTiles.ROWS) {
        TallTiles.tile(left, i * STRIDE, panels, j * depth, depth, out, i * STRIDE + j);
      }
      for (int i = tall; i < rows; i += TILE_ROWS) {
        OPS.tile(left, i * STRIDE, panels, j * depth, depth, out, i * STRIDE + j);
      }
    }
  }

  /** Adds the transpose of {@code left} times {@code right} to {@code out}; all are sheets. */
  static void multiplyTurned(
      float[] left, float[] right, float[] out, int rows, int columns, int depth) {
    if (!Fma.IN_HARDWARE) {
      for (int i = 0; i < rows; i++) {
        for (int at = 0; at < depth * STRIDE; at += STRIDE) {
          Fma.addRow(left[at + i], right, at, out, i * STRIDE, columns);
        }
      }
      return;
    }
    int tall = tallRows(rows);
    for (int j = 0; j < columns; j += PANEL) {
      for (int i = 0; i < tall; i += TallTiles.ROWS) {
        TallTiles.tileTurned(left, i, right, j, depth, out, i * STRIDE + j);
      }
      for (int i = tall; i < rows; i += TILE_ROWS) {
        OPS.tileTurned(left, i, right, j, depth, out, i * STRIDE + j);
      }
    }
  }

  /** How many of {@code rows} go to {@link TallTiles}. */
  private static int tallRows(int rows) {
    return RowSums.LANES == TallTiles.WIDTH ? rows - rows % TallTiles.ROWS : 0;
  }
}
