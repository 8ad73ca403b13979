package io.graphflux.internal.fit;

import io.graphflux.device.Tensor;
import java.util.Map;

/** Where {@link EpochLoop} keeps its state. */
public interface CheckpointStore {
  /**
   * Overwrites {@code state} from the newest checkpoint, if there is one.
   *
   * @return whether its scores were measured as they are today, which release 0.1.0's were not
   */
  boolean restore(Map<String, Tensor> state);

  /** Adds a checkpoint, whole or not at all. */
  void save(Map<String, Tensor> state);
}
