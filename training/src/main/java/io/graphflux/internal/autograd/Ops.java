package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Groups;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.RowKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Operations on a {@link Tape}, each with its gradient. None changes its inputs. */
public final class Ops {
  private Ops() {}

  /** An input and the weights that map it. */
  public record Term(Value input, Parameter weights) {}

  /** {@code x * weights + bias}. */
  public static Value linear(Tape tape, Value x, Parameter weights, @Nullable Parameter bias) {
    return dense(tape, List.of(new Term(x, weights)), bias, Activation.IDENTITY, 0);
  }

  /** {@code dropout(activation(sum of input * weights + bias))}, in one tensor. */
  public static Value dense(
      Tape tape,
      List<Term> terms,
      @Nullable Parameter bias,
      Activation activation,
      double dropout) {
    List<Value> inputs = new ArrayList<>();
    for (Term term : terms) {
      Tensor weights = term.weights().values();
      if (term.input().columns() != weights.rows()) {
        throw Checks.refuse(
            "%s takes rows of %d numbers, not %d; give the model features of the width it was built"
                + " for",
            term.weights().name(), weights.rows(), term.input().columns());
      }
      inputs.addAll(List.of(term.input(), tape.of(term.weights())));
    }
    DenseLayer layer =
        new DenseLayer(
            terms.stream()
                .map(term -> new DenseLayer.Term(term.input().tensor(), term.weights().values()))
                .toList(),
            bias == null ? null : bias.values(),
            activation,
            tape.dropout(dropout));
    Tensor out = tape.allocate(layer.rows(), layer.columns());
    Tensor slope = layer.bends() && tape.isTraining() ? tape.allocateLike(out) : null;
    tape.math().dense(layer, out, slope);
    return tape.record(
        out,
        inputs,
        gradient ->
            tape.math()
                .denseGradients(layer, gradient, slope, sums(tape, terms, bias), tape.lease()));
  }

  private static DenseLayer.Sums sums(Tape tape, List<Term> terms, @Nullable Parameter bias) {
    List<DenseLayer.TermSums> sums = new ArrayList<>();
    for (Term term : terms) {
      sums.add(
          new DenseLayer.TermSums(
              term.input().nextContribution(),
              Objects.requireNonNull(tape.of(term.weights()).nextContribution())));
    }
    return new DenseLayer.Sums(sums, bias == null ? null : tape.of(bias).nextContribution());
  }

  /** {@code dropout(activation(x + bias))}. */
  public static Value activate(
      Tape tape, Value x, @Nullable Parameter bias, Activation activation, double dropout) {
    if (bias == null && activation == Activation.IDENTITY && (dropout == 0 || !tape.isTraining())) {
      return x;
    }
    List<Value> inputs = bias == null ? List.of(x) : List.of(x, tape.of(bias));
    MathKernels math = tape.math();
    Dropout drops = tape.dropout(dropout);
    boolean bends = DenseLayer.bends(activation, drops);
    Tensor out = tape.allocateLike(x.tensor());
    Tensor slope =
        bends && inputs.stream().anyMatch(Value::needsGradient) ? tape.allocateLike(out) : null;
    math.activate(x.tensor(), bias == null ? null : bias.values(), activation, drops, out, slope);
    return tape.record(
        out,
        inputs,
        gradient -> {
          if (slope != null) {
            math.multiply(gradient, slope, gradient, Write.REPLACE);
          }
          if (bias != null) {
            tape.of(bias).contribute((sum, write) -> math.columnSums(gradient, sum, write));
          }
          tape.addGradient(x, gradient);
        });
  }

  public static Value dropout(Tape tape, Value x, double probability) {
    return activate(tape, x, null, Activation.IDENTITY, probability);
  }

  /** {@code p * a + q * b}. */
  public static Value mix(Tape tape, float p, Value a, float q, Value b) {
    MathKernels math = tape.math();
    Tensor out = tape.allocateLike(a.tensor());
    math.scale(p, a.tensor(), out, Write.REPLACE);
    math.scale(q, b.tensor(), out, Write.ADD);
    return tape.record(
        out,
        List.of(a, b),
        gradient -> {
          a.contribute((sum, write) -> math.scale(p, gradient, sum, write));
          b.contribute((sum, write) -> math.scale(q, gradient, sum, write));
        });
  }

  /** The product, element by element. */
  public static Value multiply(Tape tape, Value a, Value b) {
    MathKernels math = tape.math();
    Tensor out = tape.allocateLike(a.tensor());
    math.multiply(a.tensor(), b.tensor(), out, Write.REPLACE);
    return tape.record(
        out,
        List.of(a, b),
        gradient -> {
          a.contribute((sum, write) -> math.multiply(gradient, b.tensor(), sum, write));
          b.contribute((sum, write) -> math.multiply(gradient, a.tensor(), sum, write));
        });
  }

  /** Each row's sum. */
  public static Value rowSums(Tape tape, Value x) {
    Tensor ones = tape.filled(x.columns(), 1, 1);
    Tensor out = tape.allocate(x.rows(), 1);
    tape.math().matmul(x.tensor(), ones, Transpose.NEITHER, out, Write.REPLACE);
    return tape.record(
        out,
        List.of(x),
        gradient ->
            x.contribute(
                (sum, write) -> tape.math().matmul(gradient, ones, Transpose.RIGHT, sum, write)));
  }

  /** The product of a column and a row, for which one of them is ones that repeat the other. */
  static Tensor outer(Tape tape, Tensor column, Tensor row) {
    Tensor out = tape.allocate(column.rows(), row.columns());
    tape.math().matmul(column, row, Transpose.NEITHER, out, Write.REPLACE);
    return out;
  }

  /** The first {@code rows} rows, with no copy: a block's destinations among its sources. */
  public static Value head(Tape tape, Value x, long rows) {
    if (rows == x.rows()) {
      return x;
    }
    return tape.record(
        x.tensor().slice(0, rows),
        List.of(x),
        gradient ->
            x.contribute(
                (sum, write) -> {
                  if (write == Write.REPLACE) {
                    tape.math().fill(sum, 0);
                  }
                  tape.math().scale(1, gradient, sum.slice(0, rows), Write.ADD);
                }));
  }

  /** The rows of {@code x} that the int32 {@code rows} name, which may repeat. */
  public static Value select(Tape tape, Value x, Tensor rows) {
    return tape.record(
        RowKernels.select(x.tensor(), rows, tape.lease()),
        List.of(x),
        gradient -> {
          Groups uses = tape.math().group(rows, x.rows(), tape.lease());
          x.contribute(
              (sum, write) ->
                  tape.math().sumRows(uses.indptr(), uses.positions(), null, gradient, sum, write));
        });
  }

  /** For each destination, the mean of its sources' rows of {@code x}, or zeros if it has none. */
  public static Value mean(Tape tape, Value x, Tensor indptr, Tensor indices) {
    Tensor weights = tape.allocate(indices.rows(), 1);
    tape.math().meanWeights(indptr, weights);
    return weightedSum(tape, x, indptr, indices, weights);
  }

  /** For each destination, the sum of its sources' rows, each times its edge's constant weight. */
  public static Value weightedSum(
      Tape tape, Value x, Tensor indptr, Tensor indices, Tensor weights) {
    MathKernels math = tape.math();
    Tensor out = tape.allocate(indptr.rows() - 1, x.columns());
    math.sumRows(indptr, indices, weights, x.tensor(), out, Write.REPLACE);
    return tape.record(
        out,
        List.of(x),
        gradient -> {
          // Over the transposed block each source has one writer, so the sums need no atomics.
          Groups bySource = math.group(indices, x.rows(), tape.lease());
          Tensor rows = CompactionKernels.rowsOf(indptr, indices.rows(), tape.lease());
          Tensor destinations = RowKernels.select(rows, bySource.positions(), tape.lease());
          Tensor sorted = RowKernels.select(weights, bySource.positions(), tape.lease());
          x.contribute(
              (sum, write) ->
                  math.sumRows(bySource.indptr(), destinations, sorted, gradient, sum, write));
        });
  }
}
