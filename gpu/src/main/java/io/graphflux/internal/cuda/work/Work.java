package io.graphflux.internal.cuda.work;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.driver.CudaStream;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.RawMemory.Slab;
import io.graphflux.internal.memory.SlabPool;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call's kernels and copies, queued by one thread. It waits, on the GPU, for earlier work on
 * the tensors that it names; once it is closed, later work waits for it in the same way. Until it
 * has ended, those tensors' memory is kept even if their leases close.
 */
public final class Work implements AutoCloseable {
  public static final int WARP = 32;

  private static final int BLOCK = 256;
  private static final int FETCH_BLOCK = 1024;

  /** Several times what is resident, so that urgent streams get a turn between blocks. */
  private static final int THREADS_PER_MULTIPROCESSOR = 16_384;

  private static final long SMALL_BYTES = 64 << 10;
  private static final long ALIGNMENT = 256;

  private record Use(LeaseFence fence, LeaseFence.Range range) {}

  private record Written(@Nullable Tensor tensor) {}

  private final Backend device;
  private final Engine engine;
  private final String action;
  private final Mailboxes.Mailbox mailbox;
  private final List<Use> uses = new ArrayList<>();
  private final List<Runnable> releases = new ArrayList<>();
  private final Lane lane;
  private final boolean ofModel;
  private final Claim claim;
  private Span spare = Span.NONE;
  private Timeline.@Nullable Stretch stretch;

  Work(Backend device, Engine engine, Lane lane, String action, boolean ofModel) {
    this.device = device;
    this.engine = engine;
    this.lane = lane;
    this.action = action;
    this.ofModel = ofModel;
    Claim.requireOutsideScope();
    lane.awaitRoom();
    this.mailbox = engine.enter();
    this.claim = new Claim(engine);
  }

  /** A kernel's argument that it writes, and perhaps also reads. */
  public static Object written(@Nullable Tensor tensor) {
    return new Written(tensor);
  }

  public Span read(@Nullable Tensor tensor) {
    return use(tensor, false);
  }

  /** For a tensor that is written, and perhaps also read. */
  public Span write(@Nullable Tensor tensor) {
    return use(tensor, true);
  }

  /** Makes this a user's scope, which names all its tensors at once, and keeps others off them. */
  public void becomeScope(List<Tensor> read, List<Tensor> written) {
    claim.becomeScope(
        Stream.concat(
                read.stream().map(tensor -> LeaseFence.Range.of(tensor, false)),
                written.stream().map(tensor -> LeaseFence.Range.of(tensor, true)))
            .toList());
    read.forEach(tensor -> follow(tensor, false));
    written.forEach(tensor -> follow(tensor, true));
  }

  public boolean hasNamed(Tensor tensor) {
    return claim.covers(LeaseFence.Range.of(tensor, false));
  }

  /** Where kernels find a tensor that this work has named. */
  public long addressOf(Tensor tensor) {
    DenseTensor dense = DenseTensor.of(tensor);
    if (tensor.bytes() == 0) {
      return 0;
    }
    return dense.device().onHost() ? Pins.deviceAddress(dense.address()) : dense.address();
  }

  /** An int32 or int64 vector, as kernels take it. */
  public List<Object> ids(Tensor ids) {
    return List.of(read(ids), ids.dataType() == DataType.INT64);
  }

  /** Device memory with unspecified contents, until this work has ended. */
  public Span scratch(long count, int size) {
    long bytes = count * size;
    long padded = (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    if (padded > spare.bytes()) {
      Slab slab = take(engine.devicePool(), Math.max(padded, SMALL_BYTES));
      spare = new Span(slab.address(), slab.bytes());
    }
    Span scratch = spare.slice(0, count, size);
    spare = spare.slice(padded, spare.bytes() - padded, 1);
    return scratch;
  }

  /** Pinned memory, until this work is closed and has ended. */
  public MemorySegment staging(long bytes) {
    return MemorySegment.ofAddress(take(engine.pinnedPool(), bytes).address()).reinterpret(bytes);
  }

  /**
   * Runs a kernel that has work for {@code threads} threads, unless that is none. A tensor among
   * the arguments is read, unless it is {@link #written}; null stands for an absent one, and a list
   * for a struct of its elements.
   */
  public void launch(String kernel, long threads, @Nullable Object... arguments) {
    launch(
        kernel,
        threads,
        (long) THREADS_PER_MULTIPROCESSOR * engine.driver().multiprocessors(),
        BLOCK,
        arguments);
  }

  /** Like {@link #launch}, but in an overlapped lane it leaves most of the GPU to the model. */
  public void fetch(String kernel, long threads, @Nullable Object... arguments) {
    if (lane.equals(engine.lanes().model())) {
      launch(kernel, threads, arguments);
    } else {
      launch(kernel, threads, engine.options().fetchThreads(), FETCH_BLOCK, arguments);
    }
  }

  public void fill(Span span, int byteValue) {
    if (span.bytes() > 0) {
      stream().fill(span.address(), (byte) byteValue, span.bytes());
    }
  }

  /** Copies all of {@code from} to the start of {@code to}. */
  public void copy(Span from, Span to) {
    if (from.bytes() > 0) {
      stream().copy(from.address(), to.slice(0, from.bytes(), 1).address(), from.bytes());
    }
  }

  public CudaStream stream() {
    if (stretch == null) {
      stretch = engine.timeline().map(timeline -> timeline.new Stretch(action, lane)).orElse(null);
    }
    return lane.stream();
  }

  /** Where a kernel leaves the number that {@link #awaitCount} returns. */
  public Span count() {
    return mailbox.countSpan();
  }

  public long awaitCount() {
    await();
    return mailbox.count();
  }

  /** Waits for what is queued, and refuses if it met an index out of range. */
  public void await() {
    if (awaitFault()) {
      throw Engine.outOfRange(action);
    }
  }

  /** Waits for what is queued, and tells whether it met an index out of range. */
  public boolean awaitFault() {
    mark(() -> {}).await();
    return mailbox.takeFault();
  }

  @Override
  public void close() {
    Ticket ticket = null;
    try {
      ticket = mark(this::finish);
    } finally {
      if (ticket == null) {
        finish();
      }
      for (Use use : uses) {
        use.fence.leave(use.range, ticket);
      }
      claim.release();
      engine.leave();
    }
  }

  private Ticket mark(Runnable whenDone) {
    Runnable report = stretch == null ? () -> {} : stretch.end();
    stretch = null;
    return lane.record(
        () -> {
          report.run();
          whenDone.run();
        });
  }

  private void finish() {
    releases.forEach(Runnable::run);
    engine.finished(action, mailbox);
  }

  private void launch(
      String kernel, long threads, long limit, int block, @Nullable Object[] arguments) {
    LongStream.Builder words = LongStream.builder();
    pack(Arrays.asList(arguments), words);
    if (threads > 0) {
      int blocks = (int) Math.ceilDiv(Math.min(threads, limit), block);
      stream().launch(kernel, blocks, block, words.build().toArray());
    }
  }

  /** Packs a kernel's parameters as {@code span.cuh} lays them out: every number takes one word. */
  private void pack(@Nullable Object argument, LongStream.Builder words) {
    switch (argument) {
      case null -> pack(Span.NONE, words);
      case Tensor tensor -> pack(read(tensor), words);
      case Written written -> pack(write(written.tensor()), words);
      case Span span -> words.add(span.address()).add(span.bytes()).accept(mailbox.faultAddress());
      case Long number -> words.accept(number);
      case Integer number -> words.accept(number);
      case Boolean flag -> words.accept(flag ? 1 : 0);
      case Float number -> words.accept(Double.doubleToRawLongBits(number));
      case List<?> fields -> fields.forEach(field -> pack(field, words));
      default -> throw new IllegalStateException("a kernel cannot take " + argument);
    }
  }

  private Slab take(SlabPool pool, long bytes) {
    lane.poll();
    Slab slab = pool.take(bytes);
    releases.add(() -> pool.give(slab));
    return slab;
  }

  private Span use(@Nullable Tensor tensor, boolean write) {
    if (tensor == null || tensor.bytes() == 0) {
      return Span.NONE;
    }
    device.requireReadable("an input of " + action, tensor.device());
    claim.add(LeaseFence.Range.of(tensor, write));
    follow(tensor, write);
    return new Span(addressOf(tensor), tensor.bytes());
  }

  private void follow(Tensor tensor, boolean write) {
    LeaseFence fence = LeaseFence.of(DenseTensor.of(tensor));
    LeaseFence.Range range = LeaseFence.Range.of(tensor, write);
    List<Ticket> earlier = fence.enter(range, ofModel);
    uses.add(new Use(fence, range));
    earlier.forEach(lane::follow);
  }
}
