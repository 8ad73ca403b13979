package io.graphflux.internal.pyg;

import com.google.gson.Gson;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.NodeIds;
import io.graphflux.device.Tensor;
import io.graphflux.internal.flow.Failures;
import io.graphflux.pipeline.StageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Answers each request with one line of JSON. */
public final class Server {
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
    Inbox inbox = new Inbox(System.in);
    Thread.ofPlatform()
        .name("graphflux-requests")
        .start(
            () -> {
              inbox.readAll();
              Runtime.getRuntime().halt(0);
            });
    Server server = new Server(SharedPool.map(Path.of(args[1])));
    Gson gson = new Gson();
    // Not the standard output, to which the JVM writes its own warnings.
    try (Writer replies = Files.newBufferedWriter(Path.of(args[0]), StandardOpenOption.WRITE)) {
      while (true) {
        replies.append(gson.toJson(server.answer(inbox.take()))).append('\n').flush();
      }
    }
  }

  private Object answer(Inbox.Message message) {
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
        NodeIds ids = source().nodeIds(request.name());
        int[] nodes = Objects.requireNonNull(columns.get("nodes")).toIntArray();
        yield Map.of("ids", IntStream.of(nodes).mapToObj(ids::idOf).toList());
      }
      case NODES_OF -> {
        NodeIds ids = source().nodeIds(request.name());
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
}
