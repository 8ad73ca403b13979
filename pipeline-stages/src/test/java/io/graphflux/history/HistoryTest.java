package io.graphflux.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.partition.Partition;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private final Lease lease = Lease.open();
  private final History ten = History.allocate(Partition.whole(10), 1, Device.cpu(), lease);

  @AfterEach
  void closeLease() {
    lease.close();
  }

  @Test
  void pushLandsOnTheRightRows() {
    History history = History.allocate(Partition.of(0, 1, 1, 0), 1, Device.cpu(), lease);
    history.push(Tensor.ofFloats(1, 2), Tensor.of(0, 3));
    assertThat(history.pull(Tensor.ofLongs(3, 1, 0)).toFloatArray()).containsExactly(2, 0, 1);
    assertThat(history.table().toFloatArray()).containsExactly(1, 2, 0, 0);
  }

  @Test
  void idsBecomeRuns() {
    Runs runs = Runs.of("push", Partition.whole(10), Tensor.of(0, 1, 2, 6, 7, 8, 9));
    assertThat(runs.offsets()).containsExactly(0, 6);
    assertThat(runs.counts()).containsExactly(3, 4);
  }

  @Test
  void runsAreCopiedInOrder() {
    ten.push(Tensor.ofFloats(1, 2, 3, 4, 5, 6, 7), new int[] {0, 6}, new int[] {3, 4});
    assertThat(ten.table().toFloatArray()).containsExactly(1, 2, 3, 0, 0, 0, 4, 5, 6, 7);
  }

  @Test
  void onlyTheBatchIsPushedAndTheRestIsPulled() {
    ten.push(Tensor.ofFloats(30, 40), Tensor.of(3, 4));
    Tensor x = Tensor.ofFloats(1, 2, 3, 4, 5, 6, 7);
    ten.pushAndPull(x, Tensor.of(0, 1, 5, 6, 7, 3, 4), 5);
    assertThat(x.toFloatArray()).containsExactly(1, 2, 3, 4, 5, 30, 40);
    assertThat(ten.table().toFloatArray()).containsExactly(1, 2, 0, 30, 40, 3, 4, 5, 0, 0);
  }

  @Test
  void aRefusedPushChangesNothing() {
    Tensor x = Tensor.ofFloats(1, 2, 3);
    assertThatThrownBy(() -> ten.push(x, new int[] {0, 5}, new int[] {3}))
        .hasMessageContaining("2 offsets but 1 counts");
    assertThatThrownBy(() -> ten.push(x, new int[] {0, 5}, new int[] {1, 1}))
        .hasMessageContaining("2 rows were named");
    assertThatThrownBy(() -> ten.push(x, new int[] {0, 9}, new int[] {1, 2}))
        .hasMessageContaining("offset 9 and count 2");
    assertThatThrownBy(() -> ten.push(x, new int[] {0, 5}, new int[] {4, -1}))
        .hasMessageContaining("count -1");
    assertThatThrownBy(() -> ten.push(x, Tensor.ofLongs(0, 1, 4294967299L)))
        .hasMessageContaining("4294967299; use ids in 0..9");
    assertThatThrownBy(() -> ten.push(Tensor.of(1), Tensor.of(0)))
        .hasMessageContaining("give float32[1 x 1]");
    assertThatThrownBy(() -> ten.pushAndPull(x, Tensor.of(0, 1, 10), 2))
        .hasMessageContaining("no node 10");
    assertThatThrownBy(() -> ten.pushAndPull(x, Tensor.of(0, 1, 2), 4))
        .hasMessageContaining("batch size is 4");
    assertThat(ten.table().toFloatArray()).containsOnly(0);
    assertThat(ten.staleness()).isEqualTo(new Staleness(10, 0, 0));
  }

  @Test
  void stalenessCountsPushesSinceEachRowWasWritten() {
    ten.push(Tensor.ofFloats(1, 1), Tensor.of(0, 1));
    ten.push(Tensor.ofFloats(1), Tensor.of(2));
    ten.push(Tensor.ofFloats(1, 1), Tensor.of(1, 3));
    assertThat(ten.staleness()).isEqualTo(new Staleness(6, 0.75, 2));
  }

  @Test
  void stalenessIsExactAcrossLongRuns() {
    History history = History.allocate(Partition.whole(300), 1, Device.cpu(), lease);
    history.push(Tensor.ofFloats(1), Tensor.of(70));
    history.push(Tensor.ofFloats(new float[200]), new int[] {10}, new int[] {200});
    history.push(Tensor.ofFloats(1), Tensor.of(130));
    assertThat(history.staleness()).isEqualTo(new Staleness(100, 199 / 200.0, 1));
  }

  @Test
  void aMappedHistoryLeavesNoFileAndThrowsOnceClosed(@TempDir Path folder) {
    History history = History.mapped(Partition.of(1, 0, 1), 2, folder, lease);
    history.push(Tensor.ofRows(new float[] {1, 2}), Tensor.of(2));
    assertThat(history.pull(Tensor.of(2, 0)).toFloatArray()).containsExactly(1, 2, 0, 0);
    assertThatThrownBy(() -> History.mapped(Partition.whole(1), 1, folder.resolve("none"), lease))
        .hasMessageContaining("cannot make a file in");
    lease.close();
    assertThat(folder).isEmptyDirectory();
    assertThatThrownBy(() -> history.pull(Tensor.of(0))).isInstanceOf(IllegalStateException.class);
  }
}
