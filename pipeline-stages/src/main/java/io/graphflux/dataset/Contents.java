package io.graphflux.dataset;

import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.TaskData;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a data set holds, and the lease that owns it.
 *
 * @param columnNames the table's columns that a feature was made from, where they are known
 */
record Contents(
    String name,
    CscGraph graph,
    FeatureStore features,
    Map<FeatureKey, List<String>> columnNames,
    List<TaskData> tasks,
    Map<String, IdTable> ids,
    List<String> warnings,
    List<Path> files,
    Optional<StreamPosition> position,
    TensorLease lease) {}
