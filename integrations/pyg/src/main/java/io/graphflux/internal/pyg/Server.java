package io.graphflux.internal.pyg;

import com.google.gson.Gson;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.NodeIds;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.pipeline.Failures;
import io.graphflux.pipeline.StageException;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Answers each request with one line of JSON. */
public final class Server {
  private record Message(Request request, Map<String, Tensor> columns) {}

  private static final int CHUNK = 1 << 16;
  private static final Gson GSON = new Gson();

  private final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();
  private final SharedPool pool;
  private final Map<Integer, Pass> passes = new HashMap<>();
  private @Nullable Source source;

  private Server(SharedPool pool) {
    this.pool = pool;
  }

  /** Takes the paths of the pipe for replies and of the shared memory. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Server server = new Server(SharedPool.map(Path.of(args[1])));
    Thread.ofPlatform().name("graphflux-requests").start(server::listen);
    // Not the standard output, to which the JVM writes its own warnings.
    try (Writer replies = Files.newBufferedWriter(Path.of(args[0]), StandardOpenOption.WRITE)) {
      while (true) {
        replies.append(GSON.toJson(server.answer(server.inbox.take()))).append('\n').flush();
      }
    }
  }

  private Object answer(Message message) {
    try {
      return run(message.request(), message.columns());
    } catch (RuntimeException e) {
      Throwable cause = e instanceof StageException ? e.getCause() : e;
      if (Failures.isExternal(cause)) {
        return Map.of("refused", String.valueOf(e.getMessage()));
      }
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return Map.of("failed", trace.toString());
    }
  }

  private Object run(Request request, Map<String, Tensor> columns) {
    LongStream.of(request.released()).forEach(pool::release);
    for (int id : request.ended()) {
      Optional.ofNullable(passes.remove(id)).ifPresent(Pass::close);
    }
    return switch (request.op()) {
      case OPEN -> {
        source = new Source(Dataset.open(Path.of(request.name())));
        yield source.describe();
      }
      case TASK -> source().useTask(request.name());
      case SPLIT -> source().split(request.name(), new Parcel(pool)).contents();
      case IDS_OF -> {
        NodeIds ids = source().dataset.nodeIds(request.name());
        int[] nodes = Objects.requireNonNull(columns.get("nodes")).toIntArray();
        yield Map.of("ids", IntStream.of(nodes).mapToObj(ids::idOf).toList());
      }
      case NODES_OF -> {
        NodeIds ids = source().dataset.nodeIds(request.name());
        yield Map.of("nodes", request.ids().stream().mapToInt(ids::nodeOf).toArray());
      }
      case START -> {
        PassOptions options = Objects.requireNonNull(request.options());
        passes.put(request.passId(), new Pass(source(), options, columns, pool));
        yield Map.of();
      }
      case NEXT -> Objects.requireNonNull(passes.get(request.passId())).next().contents();
    };
  }

  private Source source() {
    return Objects.requireNonNull(source, "no data set is open");
  }

  /**
   * Reads requests on a thread of its own, so that the end of the input is seen even while the
   * server is busy. The input ends when Python does, however it died.
   */
  private void listen() {
    try {
      while (true) {
        Request request = GSON.fromJson(line(), Request.class);
        Map<String, Tensor> columns = new LinkedHashMap<>();
        for (String name : request.columns()) {
          columns.put(name, column(request.rows()));
        }
        inbox.add(new Message(request, columns));
      }
    } catch (IOException _) {
      Runtime.getRuntime().halt(0); // Nobody is left to tell.
    }
  }

  private static String line() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = System.in.read(); next != '\n'; next = System.in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.write(next);
    }
    return line.toString(StandardCharsets.UTF_8);
  }

  private static Tensor column(long rows) throws IOException {
    Tensor column = Tensor.zeros(DataType.INT64, rows, 1);
    DataInputStream data = new DataInputStream(System.in);
    byte[] chunk = new byte[CHUNK];
    for (long at = 0; at < column.bytes(); at += CHUNK) {
      int length = (int) Math.min(CHUNK, column.bytes() - at);
      data.readFully(chunk, 0, length);
      MemorySegment.copy(chunk, 0, column.segment(), ValueLayout.JAVA_BYTE, at, length);
    }
    return column;
  }
}
