package io.graphflux.internal.autograd;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.Digests;
import io.graphflux.internal.memory.TensorLease;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The long-lived tensors of one model, on one device. Its creator closes it. Not thread-safe. */
public final class Parameters implements AutoCloseable {
  private final TensorLease lease = new TensorLease();
  private final Map<String, Parameter> dense = new LinkedHashMap<>();
  private final Map<String, Tensor> weights = new LinkedHashMap<>();
  private final Map<String, Tensor> state = new LinkedHashMap<>();
  private final Device device;
  private final long key;

  /** A parameter's first values follow from {@code seed} and its name alone. */
  public Parameters(Device device, long seed) {
    this.device = device;
    this.key = Hash.of(Hash.key(seed), "parameters");
  }

  public Device device() {
    return device;
  }

  /** A new parameter. The weights of a linear map have a row per input and a column per output. */
  public Parameter add(String name, int rows, int columns, Init init, double weightDecay) {
    Parameter parameter =
        new Parameter(name, addWeights(name, rows, columns, init), (float) weightDecay);
    dense.put(name, parameter);
    return parameter;
  }

  /** Learned values that their owner updates itself, such as embeddings. */
  public Tensor addWeights(String name, long rows, int columns, Init init) {
    return addWeights(name, lease.allocateTable(device, DataType.FLOAT32, rows, columns), init);
  }

  /** The same in {@code values}, which are of the {@link #lease}. */
  public Tensor addWeights(String name, Tensor values, Init init) {
    init.fill(register(name, values), Hash.of(key, name));
    weights.put(name, values);
    return values;
  }

  /** Zeros that are not weights but that a checkpoint must hold, such as an optimiser's moments. */
  public Tensor addState(String name, long rows, int columns) {
    Tensor zeros = register(name, lease.allocateTable(device, DataType.FLOAT32, rows, columns));
    MathKernels.on(device).fill(zeros, 0);
    return zeros;
  }

  /** A count on the host, from zero, that a checkpoint must hold. */
  public Counter addCounter(String name) {
    return new Counter(register(name, Tensor.ofLongs(0)));
  }

  /** What {@link #add} made, in order. */
  public List<Parameter> all() {
    return List.copyOf(dense.values());
  }

  /** All learned values by name, in order. */
  public Map<String, Tensor> weights() {
    return Ordered.copy(weights);
  }

  public boolean isWeight(String name) {
    return weights.containsKey(name);
  }

  /** The weights and all other state by name, in order. */
  public Map<String, Tensor> state() {
    return Ordered.copy(state);
  }

  /** The SHA-256 of the bytes of {@link #weights()}, in hexadecimal. */
  public String sha256() {
    MessageDigest digest = Digests.sha256();
    weights.values().forEach(tensor -> Digests.forEachChunk(tensor, digest::update));
    return HexFormat.of().formatHex(digest.digest());
  }

  /** Owns the model's tensors. */
  public TensorLease lease() {
    return lease;
  }

  /** Refuses use after {@link #close()}. */
  public void requireOpen() {
    if (!lease.isOpen()) {
      throw new IllegalStateException("this model is closed; use it before closing it");
    }
  }

  @Override
  public void close() {
    lease.close();
  }

  private Tensor register(String name, Tensor tensor) {
    if (state.putIfAbsent(name, tensor) != null) {
      throw Checks.refuse("the model already has a tensor \"%s\"; choose another name", name);
    }
    return tensor;
  }
}
