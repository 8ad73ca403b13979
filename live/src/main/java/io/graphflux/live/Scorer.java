package io.graphflux.live;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Sampling;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;

/**
 * Answers questions about a live graph with a model, sampling as it was trained. Any thread may use
 * it, and nothing else may use the model meanwhile. An answer depends only on its question and the
 * version of the graph.
 *
 * <p>As a stage, for {@link Flux#transform}, it gives one answer for each question, in order.
 */
public final class Scorer implements Function<Flux<Question>, Flux<Answer>> {
  private static final int BATCH = 256;
  private static final String TIMES = "timestamp";

  /** A question that has been checked, with its place among those that were asked together. */
  private record Seed(int place, Question question, String type, int[] nodes, List<Object> ids) {}

  private record Waiting(Question question, MonoSink<Answer> sink) {}

  private final LiveGraph live;
  private final Model model;
  private final @Nullable Temporal time;
  private final int together;
  private final Stage<SeedBatch, MiniBatch> loader;
  private final Queue<Waiting> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unanswered = new AtomicInteger();

  /** With the fanouts of training. */
  public Scorer(LiveGraph live, Model model) {
    this(live, model, model.sampling().fanouts());
  }

  public Scorer(LiveGraph live, Model model, Fanouts fanouts) {
    if (model.objective() instanceof Objective.Graphs) {
      throw Checks.refuse("the model predicts for whole graphs; score with one for nodes or links");
    }
    this.live = live;
    this.model = model;
    Sampling sampling = model.sampling();
    time = sampling.sampler().time();
    // Seeds may share a subgraph, and timed links may be hidden from all seeds of their batch.
    boolean mingle =
        (sampling.kind() == Sampling.Kind.SUBGRAPHS && !sampling.sampler().reach().disjoint())
            || (time != null && model.objective().isForLinks());
    together = mingle ? 1 : BATCH;
    FeatureStore features = live.features();
    for (FeatureKey key : model.inputs()) {
      Feature own = features.get(key);
      boolean nodes = key.domain() == FeatureKey.Domain.NODE;
      features = features.with(key, nodes ? Float32Feature.of(own, model.featureScale()) : own);
    }
    loader = model.loader(live.graph(), features, fanouts);
    // Refuses a data set of other nodes now, and spares the first question the matching of ids.
    long _ = model.unknownNodeCount(live.graph());
  }

  /** Answers on this thread. */
  public Answer score(Question question) {
    return score(List.of(question)).getFirst();
  }

  /** Answers on this thread, in order, and in as few batches as it can. */
  public List<Answer> score(List<Question> questions) {
    Answer[] answers = new Answer[questions.size()];
    Map<String, List<Seed>> byType = new LinkedHashMap<>();
    for (int place = 0; place < answers.length; place++) {
      try {
        Seed seed = seed(place, questions.get(place));
        byType.computeIfAbsent(seed.type, _ -> new ArrayList<>()).add(seed);
      } catch (Refusal e) {
        answers[place] = new Answer.Refused(questions.get(place), String.valueOf(e.getMessage()));
      }
    }
    for (List<Seed> seeds : byType.values()) {
      for (int first = 0; first < seeds.size(); first += together) {
        answer(seeds.subList(first, Math.min(seeds.size(), first + together)), answers);
      }
    }
    return List.of(answers);
  }

  /** Answers on a thread that may wait, in one batch with the questions that have queued up. */
  public Mono<Answer> ask(Question question) {
    return Mono.create(
        sink -> {
          waiting.add(new Waiting(question, sink));
          if (unanswered.getAndIncrement() == 0) {
            Schedulers.boundedElastic().schedule(this::drain);
          }
        });
  }

  @Override
  public Flux<Answer> apply(Flux<Question> questions) {
    return questions.flatMapSequentialDelayError(this::ask, BATCH, 1);
  }

  private void drain() {
    for (int left = unanswered.get(); left > 0; ) {
      List<Waiting> group = Stream.generate(waiting::remove).limit(Math.min(left, BATCH)).toList();
      try {
        Iterator<Answer> answers = score(group.stream().map(Waiting::question).toList()).iterator();
        group.forEach(one -> one.sink.success(answers.next()));
      } catch (RuntimeException | Error e) {
        group.forEach(one -> one.sink.error(e));
      }
      left = unanswered.addAndGet(-group.size());
    }
  }

  private Seed seed(int place, Question question) {
    boolean links = model.objective().isForLinks();
    if (question.ids().size() != (links ? 2 : 1)) {
      throw Checks.refuse(
          "the model scores %s, and the question has %d ids; give %s",
          links ? "links" : "nodes", question.ids().size(), links ? "two" : "one");
    }
    if (question.time() != null && time == null) {
      throw Checks.refuse("the model was trained without times; leave out the question's");
    }
    Version newest = live.versions.newest();
    StreamPosition now = newest.position;
    if (question.time() != null
        && Edit.inOwnUnit(question.time(), now.latestTime()) < now.expiredBefore()) {
      throw Checks.refuse(
          "its time is %d, and edges before %d have expired; ask about a later one",
          question.time(), now.expiredBefore());
    }
    Shape shape = newest.shape;
    List<String> all = links ? shape.edgeNames : shape.nodeTypes;
    List<String> known = model.itemTypes().isEmpty() ? all : model.itemTypes();
    Checks.requireKnown("scored type", question.type(), known);
    String type = question.type() == null ? Checks.only("scored type", known) : question.type();
    List<String> ends =
        links
            ? List.of(EdgeType.of(type).source(), EdgeType.of(type).destination())
            : List.of(type);
    int[] nodes = new int[ends.size()];
    Arrays.setAll(nodes, end -> live.nodeOf(ends.get(end), question.ids().get(end)));
    List<Object> ids =
        IntStream.range(0, nodes.length).mapToObj(i -> live.idOf(ends.get(i), nodes[i])).toList();
    return new Seed(place, question, type, nodes, ids);
  }

  /**
   * What fails a batch, such as a stored feature that is NaN, fails only the seeds that meet it.
   */
  private void answer(List<Seed> seeds, Answer[] answers) {
    try {
      predict(seeds, answers);
    } catch (Refusal | StageException e) {
      if (!(e instanceof Refusal || e.getCause() instanceof Refusal)) {
        throw e;
      }
      if (seeds.size() > 1) {
        seeds.forEach(seed -> answer(List.of(seed), answers));
      } else {
        Seed seed = seeds.getFirst();
        answers[seed.place] = new Answer.Refused(seed.question, String.valueOf(e.getMessage()));
      }
    }
  }

  private void predict(List<Seed> seeds, Answer[] answers) {
    String type = seeds.getFirst().type;
    int[] nodes = seeds.stream().flatMapToInt(seed -> IntStream.of(seed.nodes)).toArray();
    Tensor ids = Tensor.of(nodes).reshape(seeds.size(), nodes.length / seeds.size());
    ItemSet items = ItemSet.builder().add(type, Map.of("seeds", ids)).build();
    items = model.objective().isForLinks() ? items.ignoringTimes() : items.with(Visibility.all());
    Flux<SeedBatch> asked = model.itemsOf(items, live.graph()).batches(seeds.size()).epoch(0);
    if (time != null) {
      asked = asked.transform(Stage.of("times", (SeedBatch batch) -> withTimes(batch, seeds)));
    }
    try (Batches<MiniBatch> batches = Batches.of(asked.transform(loader))) {
      for (MiniBatch batch : batches) {
        Tensor rows;
        synchronized (model) {
          rows = requireNonNull(model.predict(batch).get(type));
        }
        for (int row = 0; row < seeds.size(); row++) {
          Seed seed = seeds.get(row);
          float[] scores = model.objective().scores(rows.slice(row, 1).toFloatArray());
          List<Float> boxed = IntStream.range(0, scores.length).mapToObj(i -> scores[i]).toList();
          answers[seed.place] =
              new Answer.Scored(seed.question, seed.ids, boxed, live.positionOf(batch).updates());
        }
      }
    }
  }

  /** Without a time, a node is seen at its own, and all else just after the latest. */
  private SeedBatch withTimes(SeedBatch batch, List<Seed> seeds) {
    Version version = live.versions.of(batch.lease());
    String type = seeds.getFirst().type;
    Column own =
        model.objective().isForLinks() ? null : version.shape.time(version.shape.ofNodes(type));
    long[] times = new long[seeds.size()];
    for (int row = 0; row < times.length; row++) {
      Seed seed = seeds.get(row);
      if (seed.question.time() != null) {
        times[row] = seed.question.time();
      } else if (own != null) {
        times[row] =
            requireNonNull(version.nodeAttributes.get(own.key())).getLong(seed.nodes[0], 0);
      } else {
        times[row] = Math.min(version.position.latestTime(), Long.MAX_VALUE - 1) + 1;
      }
    }
    Tensor column = batch.allocate(DataType.INT64, times.length, 1);
    column.write(0, MemorySegment.ofArray(times));
    return batch.withColumn(TIMES, column);
  }
}
