package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.CscBlock;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.cuda.driver.Cublas13;
import io.graphflux.internal.kernels.AdamStep;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each model kernel against the CPU's. */
class MathTest extends GpuTestBase {
  private static final Tensor INDPTR = Tensor.of(0, 0, 1, 7, 7, 90);
  private static final Tensor INDICES = randomInts(90, 20, 1);

  @ParameterizedTest
  @CsvSource({"37,19,5", "1,1,1", "0,4,3", "4,0,3"})
  void products(int rows, int shared, int columns) {
    for (Transpose transpose : Transpose.values()) {
      for (Write write : Write.values()) {
        assertClose(
            transpose + " " + write,
            device -> {
              Tensor left =
                  transpose == Transpose.LEFT
                      ? random(device, shared, rows)
                      : random(device, rows, shared);
              Tensor right =
                  transpose == Transpose.RIGHT
                      ? random(device, columns, shared)
                      : random(device, shared, columns);
              Tensor out = random(device, rows, columns);
              MathKernels.on(device).matmul(left, right, transpose, out, write);
              return List.of(out);
            });
      }
    }
  }

  @Test
  void cublas13MultipliesToo() {
    assumeTrue(Cublas13.isInstalled(), "cuBLAS 13 is not installed");
    DenseTensor left = lease.copy(Tensor.ofFloats(1, 2, 3, 4, 5, 6), cuda);
    DenseTensor right = lease.copy(Tensor.ofFloats(1, 0, 10, 0, 100, 1), cuda);
    DenseTensor out = lease.copy(Tensor.ofFloats(1000, 1000, 1000, 1000), cuda);
    accelerator.synchronize();
    Cublas13.addProduct(left.address(), right.address(), out.address());
    assertThat(floats(out)).containsExactly(1531, 1642, 1005, 1006);
  }

  @Test
  void precisionChoosesTf32() {
    float fine = 1 + 0x1.0p-15f;
    for (AcceleratorOptions.Precision precision : AcceleratorOptions.Precision.values()) {
      try (Accelerator other =
              Accelerator.open(AcceleratorOptions.defaults().precision(precision));
          TensorLease own = new TensorLease()) {
        MathKernels math = MathKernels.on(other.device());
        Tensor x = own.allocate(other.device(), DataType.FLOAT32, 256, 256);
        Tensor out = own.allocate(other.device(), DataType.FLOAT32, 256, 256);
        math.fill(x, fine);
        math.matmul(x, x, Transpose.NEITHER, out, Write.REPLACE);
        boolean full = precision == AcceleratorOptions.Precision.HIGHEST;
        // A real GPU may use TF32, but need not.
        if (full || Emulator.isActive()) {
          assertThat(own.onHost(out).getFloat(0, 0) > 256).isEqualTo(full);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void activations(Activation activation) {
    assertClose(
        "activate",
        device -> {
          Tensor x = random(device, 300, 67);
          Tensor slope = random(device, 300, 67);
          MathKernels.on(device)
              .activate(x, random(device, 1, 67), activation, Dropout.of(0.7, -9), x, slope);
          return List.of(x, slope);
        });
  }

  @ParameterizedTest
  @EnumSource
  void conversions(DataType type) {
    Tensor in = Tensor.zeros(type, 5000, 1);
    byte[] bytes = new byte[(int) in.bytes()];
    new SplittableRandom(1).nextBytes(bytes);
    in.segment().copyFrom(MemorySegment.ofArray(bytes));
    Tensor out = random(cuda, 5000, 1);
    MathKernels.on(cuda).toFloat(lease.on(cuda, in), out);
    assertThat(Arrays.mismatch(floats(out), in.toFloatArray())).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 64, 65, 4200})
  void sumsAndElementwise(int rows) {
    for (Write write : Write.values()) {
      assertClose(
          write.toString(),
          device -> {
            MathKernels math = MathKernels.on(device);
            Tensor x = random(device, rows, 7);
            List<Tensor> out =
                List.of(
                    random(device, 1, 7),
                    random(device, 1, 1),
                    random(device, rows, 7),
                    random(device, rows, 7));
            math.columnSums(x, out.get(0), write);
            math.addSum(x, write == Write.ADD, out.get(1));
            math.scale(0.3f, x, out.get(2), write);
            math.multiply(x, out.get(2), out.get(3), write);
            return out;
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0,3", "5000,1", "5000,256", "5000,257", "3000,70000"})
  void groups(int count, int keyCount) {
    assertSameBits(
        "group",
        device -> {
          Tensor pairs =
              lease.on(device, randomInts(2 * count, Math.max(1, keyCount), 1).reshape(count, 2));
          Tensor keys = lease.allocate(device, DataType.INT32, count, 1);
          MathKernels.on(device).column(pairs, 1, keys);
          MathKernels.Groups groups = MathKernels.on(device).group(keys, keyCount, lease);
          return List.of(keys, groups.indptr(), groups.positions());
        });
  }

  @Test
  void aggregation() {
    assertClose(
        "sumRows",
        device -> {
          MathKernels math = MathKernels.on(device);
          Tensor indptr = lease.on(device, INDPTR);
          Tensor weights = random(device, 90, 1);
          Tensor out = random(device, 5, 33);
          math.meanWeights(indptr, weights);
          math.sumRows(
              indptr,
              lease.on(device, INDICES),
              weights,
              random(device, 20, 33),
              out,
              Write.REPLACE);
          math.sumRows(
              indptr,
              lease.on(device, INDICES),
              null,
              random(Backend.of(device).staging(), 20, 33),
              out,
              Write.ADD);
          return List.of(weights, out);
        });
  }

  @Test
  void losses() {
    assertClose(
        "losses",
        device -> {
          MathKernels math = MathKernels.on(device);
          Tensor logits = random(device, 4, 47);
          math.scale(30, logits, logits, Write.REPLACE);
          List<Tensor> out =
              List.of(
                  random(device, 4, 1),
                  random(device, 4, 47),
                  random(device, 4, 47),
                  random(device, 4, 47));
          math.softmaxLoss(
              logits,
              lease.on(device, Tensor.ofLongs(46, -1, 0, 33)),
              0.25f,
              out.get(0),
              out.get(1));
          Tensor targets = lease.allocate(device, DataType.FLOAT32, 4, 47);
          math.toFloat(lease.on(device, randomInts(4 * 47, 2, 5).reshape(4, 47)), targets);
          math.sigmoidLoss(logits, targets, 0.25f, out.get(2), out.get(3));
          return out;
        });
  }

  @Test
  void aTargetThatIsNoProbabilityGivesNoLoss() {
    Tensor losses = random(cuda, 3, 1);
    MathKernels.on(cuda)
        .sigmoidLoss(
            random(cuda, 3, 1),
            lease.on(cuda, Tensor.ofFloats(-1, 0.5f, 100)),
            1,
            losses,
            random(cuda, 3, 1));
    float[] values = floats(losses);
    assertThat(List.of(values[0], values[1], values[2]))
        .map(loss -> loss.isNaN())
        .containsExactly(true, false, true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void adam(boolean clipped) {
    assertClose(
        "adam",
        device -> {
          List<Tensor> state =
              List.of(random(device, 9, 9), random(device, 81, 1), random(device, 9, 9));
          MathKernels.on(device).fill(state.get(2), 0.01f);
          Tensor norm = clipped ? lease.on(device, Tensor.ofFloats(50)) : null;
          MathKernels.on(device)
              .adam(
                  new AdamStep(0.1f, 3, 0.9f, 0.999f, 1e-8f, 0.01f, 1),
                  norm,
                  random(device, 27, 3).reshape(9, 9),
                  state.get(0),
                  state.get(1).reshape(9, 9),
                  state.get(2));
          return state;
        });
  }

  @Test
  void convolution() {
    assertClose(
        "convolution",
        device -> {
          PropagationKernels kernels = PropagationKernels.on(device);
          Tensor indptr = lease.allocate(device, DataType.INT32, 6, 1);
          Tensor indices = lease.allocate(device, DataType.INT32, 95, 1);
          Tensor weights = random(device, 95, 1);
          Tensor rows = lease.copy(Tensor.ofRows(new float[] {0, 0}, new float[] {-1, 3}), device);
          Tensor marks = lease.allocate(device, DataType.INT32, 90, 1);
          kernels.markLoops(
              lease.on(device, INDPTR),
              lease.on(device, INDICES),
              lease.on(device, randomInts(20, 3, 2)),
              marks);
          kernels.addSelfLoops(
              lease.on(device, INDPTR), lease.on(device, INDICES), indptr, indices);
          kernels.symmetricWeights(
              indptr, indices, lease.on(device, randomInts(20, 40, 3)), weights);
          kernels.normalizeRows(rows, rows);
          return List.of(indptr, marks, indices, weights, rows);
        });
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void degreesUnderEachFilter(boolean timed, boolean weighted) {
    Sampler drawn = weighted ? Sampler.uniform().weightedBy("weight") : Sampler.uniform();
    Sampler sampler = timed ? drawn.temporal(Temporal.before("time").window(30)) : drawn;
    ItemSet links = timed ? TestGraphs.links("") : Pipelines.links("", 0, 0, 1, 0, 2, 1, 5, 7);
    assertSameBits(
        "degrees",
        device -> {
          Graph graph = TestGraphs.skewed().to(device, lease);
          return Pipelines.first(
              Items.of(links)
                  .epoch(0)
                  .transform(Stages.copyTo(device))
                  .transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
                  .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3), sampler)),
              batch -> {
                CscBlock block = (CscBlock) batch.blocks().getFirst();
                return List.of(Trail.of(batch).degrees().get("").of(block.nodes(""), true, lease));
              });
        });
  }

  @Test
  void attention() {
    assertClose(
        "attention",
        device -> {
          PropagationKernels kernels = PropagationKernels.on(device);
          Tensor indptr = lease.on(device, INDPTR);
          Tensor indices = lease.on(device, INDICES);
          Tensor scores = random(device, 90, 3);
          Tensor x = random(device, 20, 15);
          List<Tensor> out =
              List.of(random(device, 90, 3), random(device, 5, 15), random(device, 90, 3));
          kernels.edgeSoftmax(indptr, scores, 0.2f, out.get(0));
          kernels.sumHeads(indptr, indices, out.get(0), x, out.get(1));
          kernels.dotHeads(indptr, indices, out.get(1), x, out.get(2));
          kernels.edgeSoftmaxGradient(indptr, scores, 0.2f, out.get(0), out.get(2));
          return out;
        });
  }

  private Tensor random(Device device, int rows, int columns) {
    return lease.copy(randomFloats(rows, columns, 31L * rows + columns), device);
  }
}
