// Degrees, negative links and random walks, as the CPU's Candidates, NegativeSampler and Walker define them.
#pragma once
#include "hash.cuh"

struct Adjacency {
  In<Long> indptr;
  In<int> indices;

  DEVICE Long nodeCount() const { return indptr.size() - 1; }
  DEVICE Range row(Long node) const { return rowOf(indptr, node, indices.size()); }

  DEVICE bool contains(Long node, int neighbor) const {
    Range edges = row(node);
    Long at = firstWhere(edges, [&](Long i) { return indices[i] >= neighbor; });
    return at < edges.end && indices[at] == neighbor;
  }
};

KERNEL(countDegrees, Adjacency graph, In<Long> times, In<Long> bounds, In<float> weights, In<Long> excluded,
       In<int> ids, In<int> trees, Long loops, Out<int> out) {
  FOR_EACH(row, ids.size()) {
    Long node = ids[row];
    Range edges = graph.row(node);
    if (times.present() && bounds.present()) {
      edges.begin = firstWhere(edges, [&](Long at) { return times[at] >= bounds[2 * Long{trees[row]}]; });
      edges.end = firstWhere(edges, [&](Long at) { return times[at] > bounds[2 * Long{trees[row]} + 1]; });
    }
    Range keys{0, excluded.size()};
    keys.begin = firstWhere(keys, [&](Long key) { return excluded[key] >> 32 >= node; });
    keys.end = firstWhere(keys, [&](Long key) { return excluded[key] >> 32 > node; });
    Long count = edges.size();
    if (!times.present() && !weights.present()) {
      auto from = [&](Long source) {
        return firstWhere(edges, [&](Long at) { return graph.indices[at] > source; }) -
               firstWhere(edges, [&](Long at) { return graph.indices[at] >= source; });
      };
      if (loops) count -= from(node);
      for (Long key = keys.begin; key < keys.end; key++) {
        int source = static_cast<int>(excluded[key]);
        if (source != node) count -= from(source);
      }
    } else if (loops || weights.present() || keys.size() > 0) {
      for (Long at = edges.begin; at < edges.end; at++) {
        Long edge = node << 32 | graph.indices[at];
        Long key = firstWhere(keys, [&](Long i) { return excluded[i] >= edge; });
        count -= graph.indices[at] == node || (weights.present() && weights[at] == 0) ||
                 (key < keys.end && excluded[key] == edge);
      }
    }
    out.set(row, count);
  }
}

constexpr Long NEGATIVE_TRIES = 64;
constexpr Long WALK_TRIES = 32;

// Leaves -1 where every try met an edge.
KERNEL(drawNegatives, Adjacency graph, In<int> pairs, Long count, Long byDegree, Long trueOnly, Bits key,
       Out<int> out) {
  FOR_EACH(row, out.size() / 2) {
    int source = pairs[row / count * 2];
    int positive = pairs[row / count * 2 + 1];
    Long destination = -1;
    for (Long attempt = 0; attempt < NEGATIVE_TRIES && destination < 0; attempt++) {
      Long ticket = below(hashOf(hashOf(key, row), attempt), byDegree ? graph.indices.size() : graph.nodeCount());
      Long node = byDegree ? rowHolding(graph.indptr, ticket) : ticket;
      if (!trueOnly || (node != positive && !graph.contains(node, source))) destination = node;
    }
    out.set(2 * row, source);
    out.set(2 * row + 1, destination);
  }
}

// For those rows, a warp counts the tickets of all true negatives and draws one of them.
KERNEL(drawRareNegatives, Adjacency graph, In<int> pairs, Long count, Long byDegree, Bits key, Out<int> out) {
  FOR_EACH_BY_WARP(row, out.size() / 2) {
    if (__ballot_sync(ALL_LANES, out[2 * row + 1] >= 0)) continue;
    int source = pairs[row / count * 2];
    int positive = pairs[row / count * 2 + 1];
    auto tickets = [&](Long node) -> Long {
      if (node >= graph.nodeCount() || node == positive || graph.contains(node, source)) return 0;
      return byDegree ? graph.row(node).size() : 1;
    };
    Long allowed = 0;
    for (Long node = lane(); node < graph.nodeCount(); node += WARP) allowed += tickets(node);
    Long ticket = below(hashOf(hashOf(key, row), NEGATIVE_TRIES), sumWarp(allowed));
    for (Long node = lane(); ticket >= 0 && node - lane() < graph.nodeCount(); node += WARP) {
      Long own = tickets(node);
      Long through = prefixSumWarp(own);
      if (through - own <= ticket && ticket < through) out.set(2 * row + 1, node);
      ticket -= __shfl_sync(ALL_LANES, through, WARP - 1);
    }
  }
}

struct WalkBias {
  Long back;
  Long near;
  Long far;
};

DEVICE int stepFrom(const Adjacency& graph, WalkBias bias, int previous, int node, Bits key) {
  Range edges = node < 0 ? Range{0, 0} : graph.row(node);
  if (edges.size() == 0) return -1;
  auto weight = [&](int next) {
    return next == previous ? bias.back : graph.contains(previous, next) ? bias.near : bias.far;
  };
  bool uniform = previous < 0 || (bias.back == bias.near && bias.near == bias.far);
  Long largest = -least(-bias.back, least(-bias.near, -bias.far));
  for (Long attempt = 0; attempt < WALK_TRIES; attempt++) {
    int next = graph.indices[edges.begin + below(hashOf(key, 2 * attempt), edges.size())];
    if (uniform || below(hashOf(key, 2 * attempt + 1), largest) < weight(next)) return next;
  }
  Long total = 0;
  for (Long at = edges.begin; at < edges.end; at++) total += weight(graph.indices[at]);
  Long ticket = below(hashOf(key, 2 * WALK_TRIES), total);
  Long at = edges.begin;
  while ((ticket -= weight(graph.indices[at])) >= 0 && at < edges.end - 1) at++;
  return graph.indices[at];
}

KERNEL(startWalks, In<int> starts, Long width, Out<int> walks) {
  FOR_EACH(walk, starts.size()) walks.set(walk * width, starts[walk]);
}

KERNEL(stepWalks, Adjacency graph, WalkBias bias, Bits key, Long step, Long width, Out<int> walks) {
  FOR_EACH(walk, walks.size() / width) {
    Long at = walk * width + step;
    int previous = step == 0 ? -1 : walks[at - 1];
    walks.set(at + 1, stepFrom(graph, bias, previous, walks[at], hashOf(hashOf(key, step), walk)));
  }
}
