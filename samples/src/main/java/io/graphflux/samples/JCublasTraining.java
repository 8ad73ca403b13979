package io.graphflux.samples;

import static io.graphflux.device.DataType.FLOAT32;
import static java.util.Objects.requireNonNull;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.gpu.CudaWork;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Trainable;
import io.graphflux.training.Trainer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;

/**
 * A model written with JCublas and one kernel, {@code prepare.cu}: a linear map of each node's row
 * and its neighbours' mean, fitted to the classes by least squares. The loader fetches the next
 * batches while it computes, and the host waits for the GPU only when an epoch ends.
 */
public final class JCublasTraining implements Trainable {
  static final int WIDTH = 32;
  static final int CLASSES = 8;
  static final float RATE = 0.1f;

  private final CUfunction prepare = new CUfunction();
  private final Tensor weights;

  JCublasTraining(Device gpu, Lease lease) throws IOException {
    weights = lease.allocate(gpu, FLOAT32, 2 * WIDTH, CLASSES);
    try (InputStream ptx = requireNonNull(getClass().getResourceAsStream("prepare.ptx"));
        CudaWork work = CudaWork.on(gpu).writes(weights).begin()) {
      // Asked for first, since this call explains a missing cuBLAS 12.
      requireNonNull(work.cublas());
      CUmodule module = new CUmodule();
      cuModuleLoadData(module, new String(ptx.readAllBytes(), StandardCharsets.US_ASCII));
      cuModuleGetFunction(prepare, module, "prepare");
      cuMemsetD8Async(work.pointer(weights), (byte) 0, weights.bytes(), work.stream());
    }
  }

  public static void main(String[] args) throws IOException {
    Mode mode = args.length > 0 ? Mode.of(args[0]) : Mode.PINNED_PINNED_CUDA;
    try (Dataset data = generate();
        Placement placement = Placement.open(mode, AcceleratorOptions.defaults());
        Lease lease = Lease.open()) {
      JCudaDriver.setExceptionsEnabled(true);
      JCublasTraining model = new JCublasTraining(placement.modelDevice(), lease);
      JCublas2.setExceptionsEnabled(true);
      Trainer.of(model, items(data), loader(data, placement)).epochs(3).progress(System.out).fit();
    }
  }

  static Dataset generate() {
    return CommunityGraph.of(10_000).communities(CLASSES).featureWidth(WIDTH).generate();
  }

  static Items items(Dataset data) {
    return Items.of(data.task().train()).shuffle(0).batches(128);
  }

  static Stage<SeedBatch, MiniBatch> loader(Dataset data, Placement placement) {
    Stage<SeedBatch, MiniBatch> load =
        placement.loader(
            Stages.sampleNeighbors(placement.graph(data.graph()), Fanouts.fromSeeds(10)),
            Stages.fetchFeatures(placement.features(data.features()), "feat"));
    return load.then(Stages.prefetch(4));
  }

  @Override
  public Map<String, Tensor> save() {
    return Map.of("weights", weights);
  }

  @Override
  public void load(Map<String, Tensor> saved) {
    // The trainer has written into the weights themselves.
  }

  @Override
  public Step step(MiniBatch batch) {
    Tensor loss = batch.allocate(FLOAT32, 1, 1);
    int seeds = batch.seedCount();
    Tensor x = batch.nodeFeature("feat");
    Edges edges = batch.blocks().getFirst().edges();
    Tensor inputs = batch.allocate(FLOAT32, seeds, 2 * WIDTH);
    Tensor errors = batch.allocate(FLOAT32, seeds, CLASSES);
    try (CudaWork work =
        CudaWork.on(batch.device())
            .reads(x, edges.indptr(), edges.indices(), batch.labels())
            .writes(inputs, errors, weights, loss)
            .begin()) {
      Pointer parameters =
          Pointer.to(
              Pointer.to(work.pointer(x)),
              Pointer.to(work.pointer(edges.indptr())),
              Pointer.to(work.pointer(edges.indices())),
              Pointer.to(work.pointer(batch.labels())),
              Pointer.to(new int[] {WIDTH}),
              Pointer.to(new int[] {CLASSES}),
              Pointer.to(work.pointer(inputs)),
              Pointer.to(work.pointer(errors)));
      cuLaunchKernel(prepare, seeds, 1, 1, 32, 1, 1, 0, work.stream(), parameters, null);
      multiply(work, 1, inputs, CUBLAS_OP_N, weights, -1, errors);
      Tensor column = errors.reshape((long) seeds * CLASSES, 1);
      multiply(work, 1f / seeds, column, CUBLAS_OP_T, column, 0, loss);
      multiply(work, -RATE / seeds, inputs, CUBLAS_OP_T, errors, 1, weights);
    }
    return new Step(loss);
  }

  /**
   * {@code c = alpha * op(a) * b + beta * c}. cuBLAS reads a row-major matrix as its transpose, so
   * the factors change places.
   */
  private static void multiply(
      CudaWork work, float alpha, Tensor a, int op, Tensor b, float beta, Tensor c) {
    JCublas2.cublasSgemm(
        work.cublas(),
        CUBLAS_OP_N,
        op,
        c.columns(),
        (int) c.rows(),
        (int) b.rows(),
        Pointer.to(new float[] {alpha}),
        work.pointer(b),
        b.columns(),
        work.pointer(a),
        a.columns(),
        Pointer.to(new float[] {beta}),
        work.pointer(c),
        c.columns());
  }
}
