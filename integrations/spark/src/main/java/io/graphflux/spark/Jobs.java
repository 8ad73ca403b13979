package io.graphflux.spark;

import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.util.Utils;

/** The two shapes of job that everything here is made of. */
final class Jobs {
  private Jobs() {}

  /** The numbers below {@code count}, each in a partition of its own. */
  static JavaRDD<Integer> numbers(SparkSession spark, int count) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(IntStream.range(0, count).boxed().toList(), count);
  }

  /**
   * Has Spark send each row to the shard whose range holds the first of the columns {@code order},
   * and sort it there. Only the few counts that {@code writer} returns reach the driver.
   */
  static List<long[]> writeShards(
      Dataset<Row> rows,
      List<Long> ranges,
      List<String> order,
      Function2<Integer, Iterator<Row>, long[]> writer) {
    Column node = functions.coalesce(functions.col(order.getFirst()), functions.lit(0));
    List<Object> results =
        rows.repartitionById(
                ranges.size(), functions.floor(node.divide(ranges.getFirst())).cast("int"))
            .sortWithinPartitions(order.stream().map(functions::col).toArray(Column[]::new))
            .javaRDD()
            .mapPartitionsWithIndex(
                (shard, sorted) -> List.of(attempt(writer, shard, sorted)).iterator(), false)
            .collect();
    for (Object result : results) {
      if (result instanceof String refusal) {
        throw Checks.refuse("%s", refusal);
      }
    }
    return results.stream().map(long[].class::cast).toList();
  }

  /** A task's result as bytes, because the job's serializer may be Kryo, which takes no records. */
  static byte[] pack(Serializable result) {
    return Utils.serialize(result);
  }

  static <T> T unpack(byte[] packed, Class<T> type) {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(packed))) {
      return type.cast(in.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "the driver and the executors have different GraphFlux jars", e);
    }
  }

  /** A refusal is a result, because Spark would retry a failure and then bury its message. */
  private static Object attempt(
      Function2<Integer, Iterator<Row>, long[]> writer, int shard, Iterator<Row> rows)
      throws Exception {
    try {
      return writer.call(shard, rows);
    } catch (Refusal refusal) {
      return String.valueOf(refusal.getMessage());
    }
  }
}
