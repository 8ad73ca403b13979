package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.CompactionKernels.Compacted;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * One worker's compaction, through a bitmap of the graph's nodes. Reading the bitmap in order gives
 * the new ids sorted, and a node's rank among the set bits is a perfect hash of it.
 *
 * <p>A word holds 32 nodes' bits in its low half and the set bits before it in its high half, so a
 * rank costs one load. A second bitmap marks the words in use, so that a small batch does not pay
 * for a large graph. Both are zero between calls.
 */
final class BitmapCompactor {
  private long[] words = new long[0];
  private long[] summary = new long[0];
  private int[] idByRank = new int[0];
  private int[] usedWords = new int[0];
  private int[] rowByRank = new int[0];

  Compacted compact(Tensor known, List<Nodes> candidates, int nodeCount, TensorLease lease) {
    int wordCount = Math.ceilDiv(nodeCount, 32);
    words = ScratchPool.atLeast(words, wordCount);
    summary = ScratchPool.atLeast(summary, Math.ceilDiv(wordCount, 64));
    long marks = known.rows() + candidates.stream().mapToLong(Nodes::count).sum();
    usedWords = ScratchPool.atLeast(usedWords, Math.min(marks, wordCount) + 1);
    boolean sparse = marks < wordCount;
    mark(known, sparse, nodeCount);
    candidates.forEach(list -> mark(list.ids(), sparse, nodeCount));
    int used = sparse ? listMarkedWords(wordCount) : listAllWords(wordCount);
    int distinct = countBefore(used);

    rowByRank = ScratchPool.atLeast(rowByRank, distinct);
    Arrays.fill(rowByRank, 0, distinct, -1);
    int added = distinct - numberKnown(known.segment(), (int) known.rows());
    // One spare row lets numberNew store without a branch.
    DenseTensor nodes =
        lease.allocate(
            known.device(), DataType.INT32, Picks.checkedCount(known.rows() + added) + 1L, 1);
    nodes.slice(0, known.rows()).copyFrom(known);
    idByRank = ScratchPool.atLeast(idByRank, distinct + 8L);
    listIds(used);
    numberNew(distinct, (int) known.rows(), nodes.segment());

    List<Tensor> rows = new ArrayList<>();
    for (Nodes list : candidates) {
      Tensor out = lease.allocate(known.device(), DataType.INT32, list.count(), 1);
      translate(words, rowByRank, list.ids().segment(), list.count(), out.segment());
      rows.add(out);
    }
    for (int i = 0; i < used; i++) {
      words[usedWords[i]] = 0;
    }
    return new Compacted(new Nodes(nodes.slice(0, known.rows() + added), null), rows);
  }

  private void mark(Tensor list, boolean sparse, int nodeCount) {
    MemorySegment ids = list.segment();
    int count = (int) list.rows();
    long[] bits = words;
    for (int i = 0; i < count; i++) {
      int id = Objects.checkIndex(ids.getAtIndex(Layouts.INT, i), nodeCount);
      bits[id >>> 5] |= 1L << (id & 31);
    }
    for (int i = 0; sparse && i < count; i++) {
      int word = ids.getAtIndex(Layouts.INT, i) >>> 5;
      summary[word >>> 6] |= 1L << word;
    }
  }

  private int listMarkedWords(int wordCount) {
    int used = 0;
    for (int group = 0, groups = Math.ceilDiv(wordCount, 64); group < groups; group++) {
      for (long rest = summary[group]; rest != 0; rest &= rest - 1) {
        usedWords[used++] = group << 6 | Long.numberOfTrailingZeros(rest);
      }
      summary[group] = 0;
    }
    return used;
  }

  private int listAllWords(int wordCount) {
    int used = 0;
    for (int word = 0; word < wordCount; word++) {
      usedWords[used] = word;
      used += (int) (-words[word] >>> 63);
    }
    return used;
  }

  private int countBefore(int used) {
    int total = 0;
    for (int i = 0; i < used; i++) {
      long bits = words[usedWords[i]];
      words[usedWords[i]] = (long) total << 32 | bits;
      total += Long.bitCount(bits);
    }
    return total;
  }

  /** Goes backwards, so that a repeated node ends with its first row. Returns the distinct ones. */
  private int numberKnown(MemorySegment known, int count) {
    int distinct = 0;
    for (int row = count - 1; row >= 0; row--) {
      int rank = rank(words, known.getAtIndex(Layouts.INT, row));
      distinct += rowByRank[rank] >>> 31;
      rowByRank[rank] = row;
    }
    return distinct;
  }

  /** Ids go out in eights, past a word's last if need be, which mispredicts far less. */
  private void listIds(int used) {
    int[] list = idByRank;
    for (int i = 0; i < used; i++) {
      int first = usedWords[i] << 5;
      long word = words[usedWords[i]];
      int rest = (int) word;
      int at = (int) (word >>> 32);
      do {
        for (int k = 0; k < 8; k++) {
          list[at + k] = first + Integer.numberOfTrailingZeros(rest);
          rest &= rest - 1;
        }
        at += 8;
      } while (rest != 0);
    }
  }

  private void numberNew(int distinct, int firstRow, MemorySegment nodes) {
    int[] rows = rowByRank;
    int next = firstRow;
    for (int rank = 0; rank < distinct; rank++) {
      int row = rows[rank];
      int isNew = row >> 31;
      nodes.setAtIndex(Layouts.INT, next, idByRank[rank]);
      rows[rank] = (next & isNew) | (row & ~isNew);
      next -= isNew;
    }
  }

  /** In two loops, so that one table is in the cache at a time. */
  private static void translate(
      long[] words, int[] rowByRank, MemorySegment ids, int count, MemorySegment out) {
    for (int i = 0; i < count; i++) {
      out.setAtIndex(Layouts.INT, i, rank(words, ids.getAtIndex(Layouts.INT, i)));
    }
    for (int i = 0; i < count; i++) {
      out.setAtIndex(Layouts.INT, i, rowByRank[out.getAtIndex(Layouts.INT, i)]);
    }
  }

  private static int rank(long[] words, int id) {
    long word = words[id >>> 5];
    return (int) (word >>> 32) + Integer.bitCount((int) word & ~(-1 << id));
  }
}
