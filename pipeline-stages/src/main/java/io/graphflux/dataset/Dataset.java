package io.graphflux.dataset;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.TaskSets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A graph with its features and tasks, from a folder in the layout of GraphBolt's {@code
 * OnDiskDataset}, from a {@link #builder} or from a {@link CommunityGraph}.
 *
 * <p>Any thread may use it. Whoever opens it closes it, from any thread, after the pipelines that
 * read it have ended; its graph, features and item sets then throw {@link IllegalStateException}.
 * Updates to its features last until then, and never reach its files.
 */
public final class Dataset implements AutoCloseable {
  /** The file that makes a folder a data set. */
  public static final String METADATA_FILE = "metadata.yaml";

  final Contents contents;
  private final List<Task> tasks;

  private Dataset(Contents contents) {
    this.contents = contents;
    CscGraph graph = contents.graph();
    List<TaskSets> sets = contents.tasks().stream().map(task -> new TaskSets(task, graph)).toList();
    graph.attach(
        new Origin(
            graph,
            contents.features(),
            contents.columnNames(),
            Ordered.mapValues(contents.ids(), table -> table::id),
            sets.stream().filter(task -> !task.data().graphLevel()).toList()));
    this.tasks = sets.stream().map(Task::new).toList();
  }

  /**
   * Opens and checks the folder. The first time, and after its edges change, this builds a cache.
   *
   * @throws IllegalArgumentException naming the file and value, if anything in it is wrong
   */
  public static Dataset open(Path folder) {
    return open(folder, DatasetOptions.defaults());
  }

  /** As {@link #open(Path)}, with a choice of what stays on disk. */
  public static Dataset open(Path folder, DatasetOptions options) {
    return owning(lease -> FolderReader.read(folder, options, lease));
  }

  /** Starts a data set of a graph in memory. */
  public static DatasetBuilder builder(String name, Graph graph) {
    return new DatasetBuilder(name, graph);
  }

  static Dataset owning(Function<TensorLease, Contents> fill) {
    TensorLease lease = new TensorLease();
    try {
      return new Dataset(fill.apply(lease));
    } catch (RuntimeException | Error e) {
      lease.close();
      throw e;
    }
  }

  /** Its {@code dataset_name}, or else the name of its folder. */
  public String name() {
    return contents.name();
  }

  /** The files that its metadata.yaml lists, which nothing may change while it is open. */
  public List<Path> files() {
    return contents.files();
  }

  public Graph graph() {
    return contents.graph();
  }

  /** The ids that the nodes of the only type had in the files they were imported from. */
  public NodeIds nodeIds() {
    return nodeIds(Checks.only("node type", graph().nodeTypes()));
  }

  /** The ids that the nodes of one type had in the files they were imported from. */
  public NodeIds nodeIds(String type) {
    return new NodeIds(type, graph().nodeCount(type), contents.ids().get(type));
  }

  /** The features, in the types they are stored in. Each is loaded or mapped on first use. */
  public FeatureStore features() {
    return contents.features();
  }

  /** The columns of the imported table that a feature was made from; none if they are not known. */
  public List<String> columnNames(FeatureKey key) {
    return contents.columnNames().getOrDefault(key, List.of());
  }

  /** How much of a stream it reflects, if a live graph saved it. */
  public Optional<StreamPosition> position() {
    return contents.position();
  }

  /**
   * The graph on a store that has grown from this data set, and numbers its nodes alike. The tasks,
   * with what they hold out, and the features' columns hold for it too.
   *
   * @param ids by node type, the user's own id of each node
   */
  public Graph graphOn(GraphStore store, Map<String, IntFunction<?>> ids) {
    Origin own = Origin.of(graph()).orElseThrow();
    CscGraph grown = CscGraph.of(Graph.of(store));
    Map<String, IntFunction<?>> names =
        Ordered.mapValues(ids, name -> node -> BriefAccess.callUnmarked(() -> name.apply(node)));
    grown.attach(new Origin(grown, own.features(), own.columnNames(), names, own.tasks()));
    return grown;
  }

  public List<Task> tasks() {
    return tasks;
  }

  /** The first task. */
  public Task task() {
    if (tasks.isEmpty()) {
      throw Checks.refuse(
          "the data set \"%s\" has no task; import it again with labels in --nodes FILE, or with --split 0.8,0.1,0.1 to predict links, or add a task to its metadata.yaml or builder",
          name());
    }
    return tasks.getFirst();
  }

  /** The first task of this name. */
  public Task task(String name) {
    return tasks.stream()
        .filter(task -> task.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Checks.unknown("task", name, tasks.stream().map(Task::name).toList()));
  }

  /**
   * What is allowed but probably not meant, such as validation or test links that are edges of the
   * graph. This loads every task's sets and looks each held-out link up.
   */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>(contents.warnings());
    tasks.forEach(task -> warnings.addAll(task.warnings()));
    return List.copyOf(warnings);
  }

  /**
   * Writes this data set, with any updates, as a folder that GraphBolt opens too. The folder must
   * be new or empty, and becomes a data set whole or not at all.
   */
  public void writeTo(Path folder) {
    FolderWriter.write(contents, folder);
  }

  /** Frees the memory and unmaps the files. Closing again does nothing. */
  @Override
  public void close() {
    contents.lease().close();
  }

  @Override
  public String toString() {
    return "Dataset[" + name() + "]";
  }
}
