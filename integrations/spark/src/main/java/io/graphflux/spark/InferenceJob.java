package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.inference.Pass;
import io.graphflux.internal.learner.Learner;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.training.Model;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Layer-wise inference. Each pass that one machine would make is a job with a task per shard, and
 * its table is stored, and then read, as the features are.
 */
record InferenceJob(String id, ModelPlan plan, String weightsSha256, String nodeType, Folder folder)
    implements Serializable {

  /** A pass's table, and the last pass that may read it. */
  private record Step(Table table, int lastReader, boolean result) implements Serializable {}

  /** The columns {@code id} and {@code embedding}, read from the folder on each use. */
  Dataset<Row> run(SparkSession spark) {
    Dataset<Row> ids = plan.storage().nodeIds(spark, nodeType);
    Table result = folder.fill(() -> runPasses(spark));
    JavaRDD<Row> rows = Jobs.numbers(spark, result.shards()).flatMap(shard -> rows(result, shard));
    StructType schema =
        new StructType()
            .add("node", DataTypes.IntegerType, false)
            .add("embedding", DataTypes.createArrayType(DataTypes.FloatType, false), false);
    return spark.createDataFrame(rows, schema).join(ids, "node").select("id", "embedding");
  }

  private Table runPasses(SparkSession spark) {
    // Planned in a task, because building the model opens the graph.
    byte[] planned =
        Jobs.numbers(spark, 1).map(_ -> Jobs.pack(inTask(0, -1).toArray(Step[]::new))).first();
    List<Step> steps = List.of(Jobs.unpack(planned, Step[].class));
    Servers servers = plan.storage().featureServers();
    List<Step> held = new ArrayList<>();
    try {
      for (int index = 0; index < steps.size(); index++) {
        int pass = index;
        Step step = steps.get(pass);
        Jobs.numbers(spark, step.table().shards()).foreach(shard -> inTask(shard, pass));
        if (!step.result()) {
          held.add(step);
          if (servers != null && step.lastReader() > pass) {
            new ValkeyLoad(folder, servers).rows(spark, step.table());
          }
        }
        for (Step done : held.stream().filter(old -> old.lastReader() <= pass).toList()) {
          held.remove(done);
          remove(spark, done.table());
        }
      }
    } finally {
      held.forEach(step -> remove(spark, step.table()));
    }
    return steps.stream().filter(Step::result).findFirst().orElseThrow().table();
  }

  private void remove(SparkSession spark, Table table) {
    Servers servers = plan.storage().featureServers();
    if (servers != null) {
      new ValkeyLoad(folder, servers).remove(spark, table);
    }
    IntStream.range(0, table.shards())
        .forEach(shard -> folder.delete(Table.file(table.name(), shard)));
  }

  /** Plans all passes, and runs one of them on one shard unless {@code pass} is -1. */
  private List<Step> inTask(int shard, int pass) throws Exception {
    Storage storage = plan.storage();
    try (Arena arena = Arena.ofShared();
        CheckpointCopy copy = new CheckpointCopy(plan.checkpoints())) {
      BiFunction<Folder, Table, Feature> reader =
          (home, table) ->
              StoredFeature.ownFirst(
                  new LocalCopy(home, arena), table, shard, storage.feature(home, table));
      FeatureStore features = storage.features(table -> reader.apply(storage.folder(), table));
      try (Learner model = plan.build(features)) {
        model.loadBest(copy.download(CheckpointCopy.newest(plan.checkpoints())));
        if (!model.weightsSha256().equals(weightsSha256)) {
          throw Checks.refuse(
              "%s has other weights than when training ended; fit again, and use that result",
              plan.checkpoints().uri());
        }
        Planner planner = new Planner(table -> reader.apply(folder, table));
        List<Step> steps = planner.plan(model, features);
        steps.stream()
            .filter(step -> step.lastReader() < pass)
            .forEach(step -> Resident.forget(step.table().name()::equals));
        if (pass >= 0) {
          boolean _ =
              model.run(() -> write(planner.passes.get(pass), steps.get(pass).table(), shard));
        }
        return steps;
      }
    }
  }

  private boolean write(Pass<?> pass, Table table, int shard) {
    Sink.Body body =
        out ->
            pass.run(
                (int) table.firstRow(shard),
                table.shardRows().get(shard).intValue(),
                (first, rows) -> {
                  try (TensorLease lease = new TensorLease()) {
                    Tensor host = lease.onHost(rows);
                    Finite.require(
                        host,
                        row ->
                            "a layer's result for the node numbered "
                                + (first + row)
                                + " in nodeIds()");
                    out.drained().write(host.segment().toArray(JAVA_BYTE));
                  }
                });
    NewFiles.write(folder, Table.file(table.name(), shard), body);
    return true;
  }

  private Iterator<Row> rows(Table table, int shard) {
    Resident.forget(name -> name.startsWith(id));
    Tensor rows = LocalCopy.lasting(folder).shard(table, shard);
    int first = (int) table.firstRow(shard);
    return IntStream.range(0, (int) rows.rows())
        .mapToObj(row -> RowFactory.create(first + row, rows.slice(row, 1).toFloatArray()))
        .iterator();
  }

  /** Records the passes. Every task finds the same ones, in the same order. */
  private final class Planner implements Pass.Scheduler {
    private final List<Pass<?>> passes = new ArrayList<>();
    private final List<Table> tables = new ArrayList<>();
    private final List<Feature> readers = new ArrayList<>();
    private final Map<Table, Integer> lastReaders = new HashMap<>();
    private final Function<Table, Feature> reader;

    Planner(Function<Table, Feature> reader) {
      this.reader = reader;
    }

    @Override
    public Feature schedule(Pass<?> pass, TensorLease lease) {
      Manifest manifest = plan.storage().manifest();
      Table table =
          new Table(
              id + "-p" + passes.size(),
              DataType.FLOAT32,
              pass.width(),
              Table.ranges(manifest.nodesOf(pass.nodeType()).count(), manifest.shards()));
      passes.add(pass);
      tables.add(table);
      readers.add(reader.apply(table));
      lease.onClose(() -> lastReaders.put(table, passes.size() - 1));
      return readers.getLast();
    }

    List<Step> plan(Learner model, FeatureStore features) {
      Table result;
      try (TensorLease lease = new TensorLease()) {
        FeatureStore outputs = model.plan(plan.storage().graph(), features, this, lease);
        result = tables.get(readers.indexOf(outputs.get(FeatureKey.node(nodeType, Model.OUTPUT))));
      }
      return tables.subList(0, tables.indexOf(result) + 1).stream()
          .map(
              table ->
                  new Step(table, requireNonNull(lastReaders.get(table)), table.equals(result)))
          .toList();
    }
  }
}
