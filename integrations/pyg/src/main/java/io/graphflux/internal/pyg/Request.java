package io.graphflux.internal.pyg;

import io.graphflux.device.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of JSON from Python. Its tensors are in the shared memory.
 *
 * @param released the offsets of arrays that Python no longer refers to
 * @param ended the passes and graphs that Python has left
 * @param id the pass or graph to make or use
 */
record Request(
    Op op,
    long[] released,
    int[] ended,
    int id,
    String name,
    boolean links,
    long bytes,
    List<String> ids,
    @Nullable Tensor nodes,
    MemorySource.@Nullable Parts graph,
    @Nullable PassOptions options) {
  /** The id of a folder's graph. */
  static final int FOLDER = 0;

  enum Op {
    /** Gives so many {@code bytes} for Python to fill. */
    ALLOCATE,
    /** Builds the {@code graph}. */
    BUILD,
    /** Opens the folder {@code name} and describes it. */
    OPEN,
    /** Takes labels and splits from the task {@code name}. */
    TASK,
    /** Gives the nodes, or the {@code links} and their labels, of the split {@code name}. */
    SPLIT,
    /** Gives {@code x} for all nodes of the type {@code name}. */
    FEATURES,
    /** Gives the user's ids of the {@code nodes}, whose type is {@code name}. */
    IDS_OF,
    /** Gives the nodes of the type {@code name} that have the user's {@code ids}. */
    NODES_OF,
    /** Checks {@code options}, prepares a pass, and counts its batches. */
    START,
    /** Gives the next batch of a pass. */
    NEXT
  }
}
