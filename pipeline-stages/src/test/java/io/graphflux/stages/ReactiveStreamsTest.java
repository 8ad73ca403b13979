package io.graphflux.stages;

import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.HostLimit;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.SkipException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The Reactive Streams TCK, whose tests are written for TestNG, on each of our operators. */
class ReactiveStreamsTest {
  private static final class Rules extends PublisherVerification<SeedBatch> {
    private final UnaryOperator<Flux<SeedBatch>> operator;

    Rules(UnaryOperator<Flux<SeedBatch>> operator) {
      // The time that a signal may take, the time to be sure of none, and how often to look.
      super(new TestEnvironment(10_000, 30, 5), 100);
      this.operator = operator;
    }

    @Override
    public Publisher<SeedBatch> createPublisher(long elements) {
      return operator.apply(Items.of(ItemSet.of(0)).epochs(0, (int) elements));
    }

    @Override
    public Publisher<SeedBatch> createFailedPublisher() {
      return operator.apply(Flux.error(new IllegalStateException("planted")));
    }

    @Override
    public long maxElementsFromPublisher() {
      return Integer.MAX_VALUE;
    }
  }

  @AfterAll
  static void freeWhatTheSubscribersKept() {
    HostLimit.collectDropped();
  }

  @TestFactory
  Stream<DynamicContainer> operators() {
    Stage<SeedBatch, SeedBatch> stage = Stage.of("own", batch -> batch);
    Stage<SeedBatch, SeedBatch> async =
        Stage.async("own", batch -> Mono.just(batch).publishOn(Schedulers.parallel()));
    return Stream.of(
        rules("items", batches -> batches),
        rules("a stage", stage::apply),
        rules("an async stage", async::apply),
        rules("prefetch", stage.then(Stages.prefetch(3))::apply),
        rules("observe", stage.then(Stages.observe(_ -> {}))::apply),
        rules("scoped", batches -> Batches.scoped(async.then(Stages.prefetch(3)).apply(batches))));
  }

  private static DynamicContainer rules(String name, UnaryOperator<Flux<SeedBatch>> operator) {
    return DynamicContainer.dynamicContainer(
        name,
        Stream.of(Rules.class.getMethods())
            .filter(rule -> rule.isAnnotationPresent(org.testng.annotations.Test.class))
            .filter(rule -> !rule.getName().startsWith("untested_"))
            .sorted(Comparator.comparing(Method::getName))
            .map(
                rule ->
                    dynamicTest(
                        name + ": " + rule.getName(), () -> run(rule, new Rules(operator)))));
  }

  private static void run(Method rule, Rules rules) throws Throwable {
    rules.setUp();
    try {
      rule.invoke(rules);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SkipException && rule.getName().startsWith("optional_")) {
        abort(e.getCause().getMessage());
      }
      throw e.getCause();
    }
  }
}
