package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A task whose sets are made on first use.
 *
 * @param classNames one per class, or none
 * @param graphLevel whether the seeds number whole graphs, and so are no node ids
 * @param metric empty if none is named
 * @param splits training, validation and test: each has the columns by item type, then by name
 */
public record TaskData(
    String name,
    int classCount,
    List<String> classNames,
    boolean multilabel,
    boolean regression,
    boolean link,
    boolean graphLevel,
    String metric,
    List<Supplier<Map<String, Map<String, Tensor>>>> splits) {}
