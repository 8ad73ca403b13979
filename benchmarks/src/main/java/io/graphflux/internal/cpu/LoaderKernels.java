package io.graphflux.internal.cpu;

import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The largest layer of real batches, kernel by kernel. {@code benchmarks/kernels} runs it. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the fields up.
public class LoaderKernels {
  /** Taken in turn, so that no call finds the last one's data in the cache. */
  private static final int BATCHES = 8;

  private static final int FANOUT = 10;

  private record Layer(Tensor destinations, Tensor sources) {}

  @Param({"tuned", "plain"})
  public String form;

  private final TensorLease lease = new TensorLease();
  private final List<Layer> layers = new ArrayList<>();
  private Dataset data;
  private Adjacency edges;
  private Tensor features;
  private NeighborSampler sampler;
  private int calls;

  @Setup
  public void open() {
    data = Dataset.open(Path.of(System.getProperty("graphflux.dataset")));
    edges = CscGraph.of(data.graph()).adjacency("");
    features = data.features().get(FeatureKey.node("feat")).asTensor().orElseThrow();
    sampler = new NeighborSampler(form.equals("tuned") ? LaborChooser.fastest() : null);
    try (Batches<SampledBatch> batches =
        Batches.of(
            Items.of(data.task().train())
                .shuffle(0)
                .epochs(0, BATCHES)
                .take(BATCHES)
                .transform(
                    Stages.sampleNeighbors(
                        data.graph(), Fanouts.fromSeeds(FANOUT, FANOUT, FANOUT))))) {
      for (SampledBatch batch : batches) {
        layers.add(
            new Layer(
                lease.copy(batch.blocks().getFirst().destinations(""), Device.cpu()),
                lease.copy(batch.inputNodes(), Device.cpu())));
      }
    }
  }

  @TearDown
  public void close() {
    lease.close();
    data.close();
  }

  @Benchmark
  public int sampleUniform() {
    return sample(new Draw.Independent(calls, true));
  }

  @Benchmark
  public int sampleLabor() {
    return sample(new Draw.Labor(Hash.key(calls), 0, 0, 0));
  }

  @Benchmark
  public void gather() {
    Tensor ids = next().sources();
    try (TensorLease batch = new TensorLease()) {
      DenseTensor out =
          batch.allocate(Device.cpu(), features.dataType(), ids.rows(), features.columns());
      if (form.equals("tuned")) {
        new CpuRowKernels().gather(features, ids, out);
      } else {
        CpuRowKernels.gatherRows(
            features.segment(), out.rowBytes(), ids.segment(), ids.rows(), out.segment());
      }
    }
  }

  private int sample(Draw.Method method) {
    Draw draw = new Draw(FANOUT, false, method, Draw.Filter.NONE);
    try (TensorLease batch = new TensorLease()) {
      return sampler
          .sample(edges, new Nodes(next().destinations(), null), draw, null, batch)
          .nodeCount();
    }
  }

  private Layer next() {
    return layers.get(calls++ % layers.size());
  }
}
