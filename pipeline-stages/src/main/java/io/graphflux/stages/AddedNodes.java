package io.graphflux.stages;

import io.graphflux.batch.Frontier;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.Ids;
import java.util.List;
import java.util.stream.IntStream;

/** Appends the nodes that a column lists to the sources of a batch's newest block. */
record AddedNodes(String nodeType, String column) {
  SampledBatch addTo(LayerSampler edgeless, Frontier start) {
    Sampled batch = (Sampled) edgeless.sampleAll(start);
    int nodeCount = batch.layers().graph().nodeCount(nodeType);
    Uploads uploads = Uploads.into(batch);
    IntStream.Builder ids = IntStream.builder();
    IntStream.Builder trees = IntStream.builder();
    int firstTree = 0;
    for (String type : batch.itemTypes()) {
      Tensor listed = uploads.lease().onHost(batch.column(type, column));
      int ends = batch.seeds(type).columns();
      if (!Ids.canHold(listed) || listed.columns() % ends != 0) {
        throw Checks.refuse(
            "the column \"%s\" is %s; give int32 or int64, with as many for each end of a link",
            column, listed);
      }
      long[] nodes = listed.toLongArray();
      for (int i = 0; i < nodes.length; i++) {
        if (nodes[i] < -1 || nodes[i] >= nodeCount) {
          throw Checks.refuse(
              "the column \"%s\" lists the node %d; use ids in %s, or -1 for none",
              column, nodes[i], Checks.range(nodeCount));
        }
        if (nodes[i] >= 0) {
          ids.add((int) nodes[i]);
          trees.add(firstTree + i / (listed.columns() / ends));
        }
      }
      firstTree += (int) listed.rows() * ends;
    }
    Nodes known = batch.layers().nodes(nodeType);
    Tensor own = known.trees() == null ? null : uploads.ints(trees.build().toArray(), 1);
    List<Nodes> more = List.of(new Nodes(uploads.ints(ids.build().toArray(), 1), own));
    Nodes all =
        CompactionKernels.on(batch.device())
            .compact(known, more, nodeCount, uploads.lease())
            .nodes();
    return new Sampled(batch.core(), batch.layers().withNodes(nodeType, all));
  }
}
