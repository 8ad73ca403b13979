package io.graphflux.internal.batch;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BatchPosition;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.TensorLease;
import io.netty.buffer.ByteBuf;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The part of {@link Batch} that its kinds share. */
public abstract sealed class BaseBatch implements Batch permits Seeded, PickedLayer, Layered {
  private final BatchCore core;

  BaseBatch(BatchCore core) {
    this.core = core;
  }

  public static BaseBatch of(Batch batch) {
    return (BaseBatch) batch;
  }

  public final BatchCore core() {
    return core;
  }

  @Override
  public final TensorLease lease() {
    return core.lease();
  }

  /** A batch of the same kind with every tensor on {@code device}. */
  public final BaseBatch copyTo(Device device) {
    if (device.equals(device())) {
      return this;
    }
    IdentityHashMap<Tensor, Tensor> copies = new IdentityHashMap<>();
    UnaryOperator<Tensor> move =
        tensor -> copies.computeIfAbsent(tensor, _ -> lease().on(device, tensor));
    return moved(core.moved(device, move), move);
  }

  /** Every tensor that a user can get, by a name for people. */
  public final Map<String, Tensor> tensors() {
    Map<String, Tensor> all = given();
    addStructure(all);
    return all;
  }

  /** The columns and the features. */
  Map<String, Tensor> given() {
    Map<String, Tensor> all = new LinkedHashMap<>();
    core.items()
        .forEach(
            (type, columns) ->
                columns.forEach((name, column) -> all.put(name + Checks.ofType(type), column)));
    return all;
  }

  void addStructure(Map<String, Tensor> all) {}

  abstract BaseBatch moved(BatchCore movedCore, UnaryOperator<Tensor> move);

  @Override
  public final BatchPosition position() {
    return core.position();
  }

  @Override
  public final Device device() {
    return core.device();
  }

  @Override
  public final List<String> itemTypes() {
    return List.copyOf(core.items().keySet());
  }

  @Override
  public final int seedCount() {
    return itemTypes().stream().mapToInt(type -> (int) seeds(type).rows()).sum();
  }

  @Override
  public final Set<String> columnNames(String itemType) {
    return core.columns(itemType).keySet();
  }

  @Override
  public final Tensor column(String itemType, String name) {
    return Checks.known("column", name, core.columns(itemType));
  }

  @Override
  public final Tensor allocate(DataType type, long rows, int columns) {
    return lease().allocate(device(), type, rows, columns);
  }

  @Override
  public final Tensor wrap(ByteBuf buffer, DataType type, long rows, int columns) {
    return lease().wrap(buffer, type, rows, columns);
  }

  @Override
  public final long bytes() {
    return lease().bytes();
  }

  @Override
  public final void close() {
    lease().close();
  }

  @Override
  public final String toString() {
    StringJoiner text = new StringJoiner("; ", "Batch[", "]");
    text.add("epoch " + position().epoch() + ", index " + position().index());
    given().forEach((name, tensor) -> text.add(name + ": " + tensor));
    return text.toString();
  }
}
