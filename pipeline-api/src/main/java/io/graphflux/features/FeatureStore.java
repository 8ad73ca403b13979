package io.graphflux.features;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.Ids;
import java.util.Map;
import java.util.Set;

/**
 * Features by name and type. The set of features never changes, though their rows may. Any thread
 * may use it.
 */
public final class FeatureStore {
  private final Map<FeatureKey, Feature> features;

  private FeatureStore(Map<FeatureKey, Feature> features) {
    this.features = features;
  }

  public static FeatureStore empty() {
    return new FeatureStore(Map.of());
  }

  /** A store with one node feature, for a graph without named types. */
  public static FeatureStore of(String name, float[][] rows) {
    return empty().with(FeatureKey.node(name), Feature.of(Tensor.ofRows(rows)));
  }

  /** A new store with {@code feature} added, or in place of the one under {@code key}. */
  public FeatureStore with(FeatureKey key, Feature feature) {
    return new FeatureStore(Ordered.with(features, key, feature));
  }

  /** The keys, in the order they were added. */
  public Set<FeatureKey> keys() {
    return features.keySet();
  }

  public Feature get(FeatureKey key) {
    Feature feature = features.get(key);
    if (feature == null) {
      throw Checks.refuse("the store has no %s; use one of %s", key, keys());
    }
    return feature;
  }

  /** The rows {@code ids}, in a new CPU tensor that the garbage collector frees. */
  public Tensor read(FeatureKey key, int... ids) {
    Tensor _ = checked(key, ids);
    return FeatureRows.read(get(key), ids);
  }

  /** Replaces the rows {@code ids} with those of {@code values}. */
  public void update(FeatureKey key, int[] ids, Tensor values) {
    get(key).update(checked(key, ids), values);
  }

  /** This store with every feature on {@code device}, valid while {@code lease} is open. */
  public FeatureStore to(Device device, Lease lease) {
    return new FeatureStore(Ordered.mapValues(features, feature -> feature.to(device, lease)));
  }

  @Override
  public String toString() {
    return "FeatureStore" + keys();
  }

  private Tensor checked(FeatureKey key, int[] ids) {
    Tensor tensor = Tensor.of(ids);
    Ids.requireInRange(key.toString(), tensor, get(key).rows());
    return tensor;
  }
}
