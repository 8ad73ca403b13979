package io.graphflux.cli;

import io.graphflux.fixtures.HandMade;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A data set whose labels are coin tosses, and in which a positive item has extra neighbours.
 *
 * <p>Half of the training positives have them in plain sight, so every model learns to look for
 * them. The other half, and all held-out positives, have them in {@code place}.
 */
record PlantedSignal(Kind kind, Split split, Place place, long seed) {
  enum Kind {
    CLASSES,
    LABELS,
    LINKS,
    TYPED_LINKS
  }

  enum Split {
    RANDOM,
    RANDOM_WITH_TIMES,
    BY_TIME,
    /** The nodes have times, and the sets do not list them. */
    BY_NODE_TIME
  }

  enum Place {
    VISIBLE,
    FUTURE,
    /** The edges to the neighbours are links of the item's own set. */
    HELD_OUT,
    /** The only neighbour is the link's other end. */
    SEED_LINK,
    /** There are no neighbours, but the training set also lists the held-out nodes. */
    TRAINING_SET
  }

  private static final int[] SIZES = {160, 40, 300};

  boolean isLink() {
    return kind == Kind.LINKS || kind == Kind.TYPED_LINKS;
  }

  boolean isPossible() {
    boolean timed = split != Split.RANDOM;
    return !(isLink() && split == Split.BY_NODE_TIME)
        && switch (place) {
          case VISIBLE -> true;
          case FUTURE -> timed;
          case SEED_LINK -> isLink();
          // Split by time, an earlier held-out link is fair evidence.
          case HELD_OUT -> isLink() && split != Split.BY_TIME;
          case TRAINING_SET -> !isLink() && !timed;
        };
  }

  Path writeTo(Path folder) {
    HandMade data =
        new HandMade().task("metric: roc_auc" + (kind == Kind.CLASSES ? ", num_classes: 2" : ""));
    SplittableRandom random = new SplittableRandom(seed);
    int count = 0;
    for (int set = 0; set < SIZES.length; set++) {
      for (int i = 0; i < SIZES[set]; i++) {
        boolean lastInTraining = set == HandMade.TRAIN && i == 0;
        long time =
            split == Split.RANDOM_WITH_TIMES
                ? (lastInTraining ? 20_000 : random.nextInt(10_000))
                : 10L * count++;
        Place own = set == HandMade.TRAIN && i % 2 == 0 ? Place.VISIBLE : place;
        Unit unit = new Unit(data, random, set, time, random.nextBoolean(), own);
        if (isLink()) {
          addLink(unit);
        } else {
          addNode(unit);
        }
      }
    }
    return data.writeTo(folder);
  }

  private record Unit(
      HandMade data, SplittableRandom random, int set, long time, boolean positive, Place place) {}

  private void addNode(Unit unit) {
    int node = node(unit, "", 0, unit.time());
    if (unit.positive() && unit.place() != Place.TRAINING_SET) {
      edge(
          unit,
          "",
          node(unit, "", 1, unit.time() - 5),
          node,
          unit.place() == Place.FUTURE ? 1 : -1);
    }
    double label = unit.positive() ? 1 : 0;
    for (int set :
        place == Place.TRAINING_SET
            ? new TreeSet<>(List.of(HandMade.TRAIN, unit.set()))
            : List.of(unit.set())) {
      list(
          unit,
          set,
          "",
          kind == Kind.LABELS ? new double[] {label, 1 - label} : new double[] {label},
          0,
          node);
    }
  }

  private void addLink(Unit unit) {
    boolean typed = kind == Kind.TYPED_LINKS;
    String type = typed ? "user:buys:item" : "";
    int[] users = IntStream.range(0, 2).map(_ -> node(unit, typed ? "user" : "", 0, 0)).toArray();
    int[] items = IntStream.range(0, 2).map(_ -> node(unit, typed ? "item" : "", 1, 0)).toArray();
    if (typed) {
      unit.data().edge("item:shown_to:user", items[1], users[1]);
    }
    int[][] pairs = {{users[0], items[0]}, {users[0], items[1]}, {users[1], items[0]}};
    for (int i = 0; i < pairs.length; i++) {
      int offset = i == 0 ? 0 : unit.place() == Place.FUTURE ? 1 : -1;
      if (i == 0 || unit.place() == Place.HELD_OUT) {
        list(
            unit,
            unit.set(),
            type,
            new double[] {unit.positive() ? 1 : 0},
            offset,
            pairs[i][0],
            pairs[i][1]);
      }
      if (unit.positive() && (i == 0 || unit.place() != Place.SEED_LINK)) {
        edge(unit, type, pairs[i][0], pairs[i][1], offset);
        if (typed) {
          // Neither its name nor a time tells that this is the reverse.
          unit.data().edge("item:sold_to:user", pairs[i][1], pairs[i][0]);
        } else {
          edge(unit, type, pairs[i][1], pairs[i][0], offset);
        }
      }
    }
  }

  /** Beside its role, a node has noise by which a model can know it again. */
  private int node(Unit unit, String type, int role, long time) {
    if (split == Split.BY_NODE_TIME) {
      unit.data().nodeTime(type, time);
    }
    int noise = place == Place.TRAINING_SET ? 400 : 2;
    return unit.data()
        .node(
            type,
            DoubleStream.concat(
                    DoubleStream.of(1 - role, role), unit.random().doubles(noise, -0.2, 0.2))
                .toArray());
  }

  private void edge(Unit unit, String type, int source, int destination, int offset) {
    if (split == Split.RANDOM) {
      unit.data().edge(type, source, destination);
    } else {
      unit.data().edge(type, source, destination, unit.time() + offset);
    }
  }

  private void list(Unit unit, int set, String type, double[] label, int offset, double... seed) {
    unit.data().item(set, type, seed).column(set, type, "labels", label);
    if (split == Split.BY_TIME || split == Split.RANDOM_WITH_TIMES) {
      unit.data().column(set, type, "timestamp", (double) (unit.time() + offset));
    }
  }
}
