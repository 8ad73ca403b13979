package io.graphflux.internal.deep;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.RowKernels;
import java.util.List;
import java.util.stream.IntStream;

/** The features of a batch's input nodes, of which a model needs only the first linear map. */
public sealed interface Input {
  /** {@code dropout(features) * weights}. */
  Value project(Tape tape, Parameter weights, double dropout);

  /** Plain rows. */
  record Dense(Value rows) implements Input {
    @Override
    public Value project(Tape tape, Parameter weights, double dropout) {
      return Ops.linear(tape, Ops.dropout(tape, rows, dropout), weights, null);
    }
  }

  /**
   * Rows that list only their non-zero features, padded with zeros to one length.
   *
   * @param columns int32: the feature that each of {@code values} belongs to
   */
  record Sparse(Tensor columns, Tensor values) implements Input {
    @Override
    public Value project(Tape tape, Parameter weights, double dropout) {
      MathKernels math = tape.math();
      long entries = values.rows() * values.columns();
      int[] starts =
          IntStream.rangeClosed(0, (int) values.rows())
              .map(row -> Math.multiplyExact(row, values.columns()))
              .toArray();
      Tensor indptr = new Uploads(tape.lease(), tape.device()).ints(starts, 1);
      Tensor features = columns.reshape(entries, 1);
      Tensor kept = Ops.dropout(tape, tape.constant(values.reshape(entries, 1)), dropout).tensor();
      Tensor out = tape.allocate(values.rows(), weights.values().columns());
      math.sumRows(indptr, features, kept, weights.values(), out, Write.REPLACE);
      return tape.record(
          out,
          List.of(tape.of(weights)),
          gradient -> {
            Tensor rows = tape.lease().allocate(tape.device(), DataType.INT32, entries, 1);
            CompactionKernels.on(tape.device()).expandIndptr(indptr, rows);
            MathKernels.Groups uses =
                math.group(features, (int) weights.values().rows(), tape.lease());
            Tensor users = RowKernels.select(rows, uses.positions(), tape.lease());
            Tensor factors = RowKernels.select(kept, uses.positions(), tape.lease());
            tape.of(weights)
                .contribute(
                    (sum, write) ->
                        math.sumRows(uses.indptr(), users, factors, gradient, sum, write));
          });
    }
  }
}
