package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureStore;
import io.graphflux.training.Model;
import io.graphflux.training.Passes;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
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

  /** A pass's table, and the last pass that reads it; -1 for the result. */
  private record Step(Table table, int lastReader) implements Serializable {}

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
        if (step.lastReader() >= 0) {
          held.add(step);
          if (servers != null) {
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
    return steps.getLast().table();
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
      try (Model model = plan.builder(features).build()) {
        model.loadBest(copy.download(CheckpointCopy.newest(plan.checkpoints())));
        if (!model.weightsSha256().equals(weightsSha256)) {
          throw Checks.refuse(
              "%s has other weights than when training ended; fit again, and use that result",
              plan.checkpoints().uri());
        }
        Passes passes = model.passes(storage.graph(), features, nodeType);
        List<Step> steps = steps(passes.list());
        steps.stream()
            .filter(step -> step.lastReader() < pass)
            .forEach(step -> Resident.forget(step.table().name()::equals));
        if (pass >= 0) {
          Table table = steps.get(pass).table();
          int first = (int) table.firstRow(shard);
          int count = table.shardRows().get(shard).intValue();
          IntFunction<Feature> earlier = index -> reader.apply(folder, steps.get(index).table());
          NewFiles.write(
              folder,
              Table.file(table.name(), shard),
              out -> passes.run(pass, first, count, earlier, rows -> write(rows, out)));
        }
        return steps;
      }
    }
  }

  private List<Step> steps(List<Passes.Pass> passes) {
    Manifest manifest = plan.storage().manifest();
    List<Step> steps = new ArrayList<>();
    for (Passes.Pass pass : passes) {
      List<Long> ranges =
          Table.ranges(manifest.nodesOf(pass.nodeType()).count(), manifest.shards());
      Table table = new Table(id + "-p" + steps.size(), DataType.FLOAT32, pass.columns(), ranges);
      steps.add(new Step(table, pass.lastReader()));
    }
    return steps;
  }

  private void write(Tensor rows, Sink out) {
    try {
      out.drained().write(rows.segment().toArray(JAVA_BYTE));
    } catch (IOException e) {
      throw folder.failure(e);
    }
  }

  private Iterator<Row> rows(Table table, int shard) {
    Resident.forget(name -> name.startsWith(id));
    Tensor rows = LocalCopy.lasting(folder).shard(table, shard);
    int first = (int) table.firstRow(shard);
    return IntStream.range(0, (int) rows.rows())
        .mapToObj(row -> RowFactory.create(first + row, rows.slice(row, 1).toFloatArray()))
        .iterator();
  }
}
