package io.graphflux.internal.pyg;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.NodeIds;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.pipeline.Failures;
import io.graphflux.pipeline.StageException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Answers each request with one line of JSON. */
public final class Server {
  private final BlockingQueue<Request> inbox = new LinkedBlockingQueue<>();
  private final SharedPool pool;
  private final Gson gson;
  private final Map<Integer, Pass> passes = new HashMap<>();
  private final Map<Integer, Source> sources = new HashMap<>();

  private Server(SharedPool pool) {
    this.pool = pool;
    JsonDeserializer<Tensor> tensors =
        (json, _, context) -> pool.view(context.deserialize(json, SharedPool.Place.class));
    gson = new GsonBuilder().registerTypeAdapter(Tensor.class, tensors).create();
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
        replies.append(server.gson.toJson(server.answer(server.inbox.take()))).append('\n').flush();
      }
    }
  }

  private Object answer(Request request) {
    try {
      return run(request);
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

  private Object run(Request request) {
    for (int id : request.ended()) {
      Optional.ofNullable(passes.remove(id)).ifPresent(Pass::close);
      if (sources.remove(id) != null) {
        System.gc(); // Which frees a graph, whose size the heap does not show.
      }
    }
    // Only now, since an ended pass may have been reading them.
    LongStream.of(request.released()).forEach(pool::release);
    return switch (request.op()) {
      case ALLOCATE -> {
        Parcel parcel = new Parcel(pool);
        parcel.add(FeatureKey.node("bytes"), DataType.INT8, request.bytes());
        yield parcel.contents();
      }
      case BUILD -> {
        sources.put(request.id(), Objects.requireNonNull(request.graph()).build());
        yield Map.of();
      }
      case OPEN -> {
        sources.put(Request.FOLDER, new FolderSource(Dataset.open(Path.of(request.name()))));
        yield folder().describe();
      }
      case TASK -> folder().useTask(request.name());
      case SPLIT -> folder().split(request.name(), request.links(), new Parcel(pool)).contents();
      case FEATURES -> folder().features(request.name(), new Parcel(pool)).contents();
      case IDS_OF -> {
        NodeIds ids = folder().dataset.nodeIds(request.name());
        int[] nodes = Objects.requireNonNull(request.nodes()).toIntArray();
        yield Map.of("ids", IntStream.of(nodes).mapToObj(ids::idOf).toList());
      }
      case NODES_OF -> {
        NodeIds ids = folder().dataset.nodeIds(request.name());
        yield Map.of("nodes", request.ids().stream().mapToInt(ids::nodeOf).toArray());
      }
      case START -> {
        PassOptions options = Objects.requireNonNull(request.options());
        Pass pass = new Pass(Objects.requireNonNull(sources.get(options.source())), options, pool);
        passes.put(request.id(), pass);
        yield Map.of("batches", pass.batchCount);
      }
      case NEXT -> Objects.requireNonNull(passes.get(request.id())).next().contents();
    };
  }

  private FolderSource folder() {
    return (FolderSource)
        Objects.requireNonNull(sources.get(Request.FOLDER), "no data set is open");
  }

  /**
   * Reads requests on a thread of its own, so that the end of the input is seen even while the
   * server is busy. The input ends when Python does, however it died.
   */
  private void listen() {
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        .lines()
        .forEach(line -> inbox.add(gson.fromJson(line, Request.class)));
    Runtime.getRuntime().halt(0); // Nobody is left to tell.
  }
}
