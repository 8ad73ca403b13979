package io.graphflux.samples;

import io.graphflux.sampling.Sampler;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Samplers of your own: each is a choice among one node's in-edges. */
public final class OwnSamplers {
  private OwnSamplers() {}

  /** Each node's heaviest edges. */
  public static Sampler heaviest() {
    return Sampler.choosing(
        "heaviest",
        (edges, most, _) ->
            IntStream.range(0, edges.count())
                .boxed()
                .sorted(Comparator.comparingDouble(edge -> -edges.getFloat("weight", edge)))
                .limit(most)
                .mapToInt(Integer::intValue)
                .toArray());
  }

  /** Uniform sampling by Floyd's algorithm, which draws only as often as it picks. */
  public static Sampler uniform() {
    return Sampler.choosing(
        "floyd",
        (edges, most, random) -> {
          int[] picks = new int[most];
          for (int i = 0; i < most; i++) {
            int top = edges.count() - most + i;
            int pick = most == edges.count() ? i : random.nextInt(top + 1);
            for (int earlier = 0; earlier < i; earlier++) {
              pick = picks[earlier] == pick ? top : pick;
            }
            picks[i] = pick;
          }
          return picks;
        });
  }
}
