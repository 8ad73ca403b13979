import io.graphflux.fixtures.LocalValkey;
import io.graphflux.samples.spark.SparkSample;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Runs the Spark sample in this process, on a small graph that it writes to the named folder. */
final class OnLocalSpark {
  private OnLocalSpark() {}

  public static void main(String[] args) throws IOException {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 2)
            .getOrCreate();
    spark
        .sql(
            "select id, array(float(id % 2 + rand(1))) feat, id % 2 label,"
                + " elt(int(id % 3) + 1, 'train', 'validation', 'test') split from range(600)")
        .write()
        .parquet(args[0] + "/input/nodes");
    spark
        .sql("select id src, (id + 2) % 600 dst from range(600)")
        .write()
        .parquet(args[0] + "/input/edges");
    try (LocalValkey valkey = new LocalValkey(Path.of(args[0]))) {
      SparkSample.main(new String[] {args[0] + "/input", args[0] + "/result", "2", valkey.uri()});
    }
  }
}
