package io.graphflux.internal.autograd;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One forward pass and, when training, its backward pass. It owns the work space of both, which
 * goes back to the device's pool when its creator closes it. One thread uses it.
 *
 * <p>An operation allocates its result, runs a kernel and calls {@link #record}; {@link Ops} has
 * the common ones.
 */
public final class Tape implements AutoCloseable {
  private final TensorLease lease = new TensorLease();
  private final List<Runnable> backward = new ArrayList<>();
  private final Map<String, Value> parameters = new HashMap<>();
  private final List<Consumer<Adam>> updates = new ArrayList<>();
  private final Device device;
  private final MathKernels math;
  private final boolean training;
  private final long key;
  private int draws;

  private Tape(Device device, boolean training, long key) {
    this.device = device;
    this.math = MathKernels.on(device);
    this.training = training;
    this.key = key;
  }

  /** A tape that records gradients. All its dropout follows from {@code key}. */
  public static Tape training(Device device, long key) {
    return new Tape(device, true, key);
  }

  /** A tape with no gradients and no dropout. */
  public static Tape inference(Device device) {
    return new Tape(device, false, 0);
  }

  public boolean isTraining() {
    return training;
  }

  public Device device() {
    return device;
  }

  public MathKernels math() {
    return math;
  }

  public TensorLease lease() {
    return lease;
  }

  /** Float32 work space, with unspecified contents. */
  public Tensor allocate(long rows, int columns) {
    return lease.allocate(device, DataType.FLOAT32, rows, columns);
  }

  /** Work space with one value throughout. */
  public Tensor filled(long rows, int columns, float value) {
    Tensor out = allocate(rows, columns);
    math.fill(out, value);
    return out;
  }

  /** Work space in the shape of {@code other}. */
  public Tensor allocateLike(Tensor other) {
    return allocate(other.rows(), other.columns());
  }

  /** The next dropout of this pass, which drops nothing unless training. */
  public Dropout dropout(double probability) {
    return training && probability > 0
        ? Dropout.of(probability, Hash.of(key, draws++))
        : Dropout.NONE;
  }

  /** An input that needs no gradient, of any element type. It is never written. */
  public Value constant(Tensor tensor) {
    Tensor local = lease.on(device, tensor);
    if (local.dataType() == DataType.FLOAT32) {
      return new Value(local, null);
    }
    Tensor converted = allocateLike(local);
    math.toFloat(local, converted);
    return new Value(converted, null);
  }

  /** The rows {@code ids} of {@code feature}, as a constant. */
  public Value read(Feature feature, Tensor ids) {
    return constant(FeatureRows.read(lease, device, feature, ids));
  }

  /** A float32 input whose gradient is kept when training. */
  public Value variable(Tensor tensor) {
    return new Value(tensor, training ? () -> allocateLike(tensor) : null);
  }

  /** The one value that stands for {@code parameter} on this tape. */
  public Value of(Parameter parameter) {
    return parameters.computeIfAbsent(parameter.name(), _ -> variable(parameter.values()));
  }

  /**
   * The result of an operation.
   *
   * @param gradients takes the gradient of {@code result}, which it may overwrite, and contributes
   *     to those of {@code inputs}. It runs only if the loss depends on the result and an input
   *     needs a gradient.
   */
  public Value record(Tensor result, List<Value> inputs, Consumer<Tensor> gradients) {
    if (inputs.stream().noneMatch(Value::needsGradient)) {
      return new Value(result, null);
    }
    Value value = variable(result);
    backward.add(
        () -> {
          Tensor gradient = value.gradient();
          if (gradient != null) {
            gradients.accept(gradient);
          }
        });
    return value;
  }

  /** Adds {@code gradient} to that of {@code value}. */
  public void addGradient(Value value, Tensor gradient) {
    value.contribute((Tensor sum, Write write) -> math.scale(1, gradient, sum, write));
  }

  /** Carries the gradients that {@link Losses} left back to the parameters. */
  public void backward() {
    backward.reversed().forEach(Runnable::run);
    backward.clear();
  }

  /** Has {@link Adam#step} run {@code update}, for weights that are not a {@link Parameter}. */
  public void onStep(Consumer<Adam> update) {
    updates.add(update);
  }

  List<Consumer<Adam>> updates() {
    return updates;
  }

  @Override
  public void close() {
    lease.close();
  }
}
