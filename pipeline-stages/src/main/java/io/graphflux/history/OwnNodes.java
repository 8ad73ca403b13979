package io.graphflux.history;

import io.graphflux.batch.BlockBatch;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.partition.Partition;

/**
 * A halo batch's own nodes, which are its destinations: where a history keeps their rows, as {@link
 * History#push(io.graphflux.device.Tensor, int[], int[])} takes it, and which of them are seeds.
 *
 * @param offsets the position of each part, or of each run of neighbouring parts
 * @param mask for each own node, whether it is a seed
 */
public record OwnNodes(int[] offsets, int[] counts, boolean[] mask) {
  public static OwnNodes of(BlockBatch batch, Partition partition) {
    Runs runs = Runs.of("OwnNodes", partition, batch.blocks().getLast().destinations());
    boolean[] mask = new boolean[(int) runs.rows()];
    for (int row : BaseBatch.of(batch).lease().onHost(batch.seedRows()).toIntArray()) {
      mask[row] = true;
    }
    return new OwnNodes(runs.offsets(), runs.counts(), mask);
  }
}
