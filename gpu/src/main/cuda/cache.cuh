// The index of the feature cache: sets of WAYS slots, of which the least recently read is replaced.
// A slot has a tag, the id of its row or -1, and a stamp, the number of the last read that used it.
#pragma once
#include "hash.cuh"

constexpr Long WAYS = 16;

DEVICE Range setOf(Long id, Long slotCount) {
  Long first = below(hashOf(0, id), slotCount) / WAYS * WAYS;
  return {first, least(first + WAYS, slotCount)};
}

// For each id, gives either its slot in `hits` or the id itself in `misses`, and -1 in the other.
KERNEL(findCached, Ids ids, In<Long> tags, Long now, Out<Bits> stamps, Out<Long> hits, Out<Long> misses,
       Out<Bits> missCount) {
  Bits missed = 0;
  FOR_EACH(i, ids.size()) {
    Long id = ids[i];
    Range set = setOf(id, tags.size());
    Long hit = -1;
    for (Long slot = set.begin; slot < set.end; slot++) hit = tags[slot] == id ? slot : hit;
    if (hit >= 0) stamps.set(hit, now);
    hits.set(i, hit);
    misses.set(i, hit < 0 ? id : -1);
    missed += hit < 0;
  }
  missed = sumWarp(missed);
  if (lane() == 0 && missed > 0 && missCount.has(0)) atomicAdd(missCount.data, missed);
}

// Replaces each miss by the slot that it takes over, or by -1 if this read uses its whole set.
KERNEL(claimSlots, Out<Long> misses, Long now, Out<Bits> stamps, Out<Long> tags) {
  Span<volatile Bits> current = stamps.as<volatile Bits>();
  FOR_EACH(i, misses.size()) {
    Long id = misses[i];
    if (id < 0) continue;
    Range set = setOf(id, tags.size());
    // Another read may have brought the row since this one missed it.
    bool present = false;
    for (Long slot = set.begin; slot < set.end; slot++) present |= tags[slot] == id;
    if (present) {
      misses.set(i, -1);
      continue;
    }
    Long victim;
    Bits oldest;
    do {
      victim = -1;
      oldest = now;
      for (Long slot = set.begin; slot < set.end; slot++) {
        Bits stamp = current.data[slot];
        if (stamp < oldest) {
          oldest = stamp;
          victim = slot;
        }
      }
    } while (victim >= 0 && atomicCAS(stamps.data + victim, oldest, Bits(now)) != oldest);
    if (victim >= 0) tags.set(victim, id);
    misses.set(i, victim);
  }
}

KERNEL(evictIds, Ids ids, Out<Bits> stamps, Out<Long> tags) {
  FOR_EACH(i, ids.size()) {
    Range set = setOf(ids[i], tags.size());
    for (Long slot = set.begin; slot < set.end; slot++) {
      if (tags[slot] == ids[i]) {
        tags.set(slot, -1);
        stamps.set(slot, 0);
      }
    }
  }
}

// One store to pinned memory, which the host can read at any time without waiting.
KERNEL(reportMissRate, In<Bits> missCount, Long rowsRead, Out<double> rate) {
  FOR_EACH(i, rate.size()) rate.set(i, static_cast<double>(missCount[0]) / rowsRead);
}
