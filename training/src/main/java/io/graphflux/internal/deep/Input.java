package io.graphflux.internal.deep;

import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.Uploads;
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

      long entries = values.rows() * values.columns();
      int[] starts =
          IntStream.rangeClosed(0, (int) values.rows())
              .map(row -> Math.multiplyExact(row, values.columns()))
              .toArray();
      Tensor indptr = new Uploads(tape.lease(), tape.device()).ints(starts, 1);
      Tensor features = columns.reshape(entries, 1);
      Tensor kept = Ops.dropout(tape, tape.constant(values.reshape(entries, 1)), dropout).tensor();
      return Ops.weightedSum(tape, tape.of(weights), indptr, features, kept);
    }
  }
}
