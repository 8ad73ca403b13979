package io.graphflux.internal.valkey;

import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Checks;
import io.graphflux.internal.store.FeatureRows;
import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Copies a store to the server, and finds it there again. Each load writes keys of its own and
 * publishes them with one {@code SET}, so no reader ever sees half a load, or rows from two.
 */
public final class Loader {
  private Loader() {}

  /** The features under {@code name}, which read through {@code connection}. */
  public static FeatureStore open(Connection connection, String name) {
    Keys keys = new Keys(name);
    byte[] stored =
        connection.call(redis -> redis.get(keys.manifest()).defaultIfEmpty(new byte[0]));
    if (stored.length == 0) {
      throw Checks.refuse(
          "%s has no features named \"%s\"; load them with graphflux valkey-load",
          connection, name);
    }
    Manifest manifest = Manifest.decode(connection + ": \"" + name + "\"", stored);
    FeatureStore store = FeatureStore.empty();
    for (int table = 0; table < manifest.tables().size(); table++) {
      Manifest.Table shape = manifest.tables().get(table);
      store =
          store.with(
              shape.key(),
              new ValkeyFeature(connection, keys.rows(manifest.generation(), table), shape));
    }
    return store;
  }

  /** Returns the rows written. */
  public static long load(Connection connection, String name, FeatureStore features) {
    Keys keys = new Keys(name);
    List<Manifest.Table> tables =
        features.keys().stream().map(key -> table(key, features.get(key))).toList();
    long generation = connection.call(redis -> redis.incr(keys.generations()));
    try {
      for (int i = 0; i < tables.size(); i++) {
        ValkeyFeature remote =
            new ValkeyFeature(connection, keys.rows(generation, i), tables.get(i));
        FeatureRows.scan(
            features.get(tables.get(i).key()),
            (first, rows) -> remote.write(row -> first + row, rows));
      }
    } catch (RuntimeException e) {
      try {
        delete(connection, keys, other -> other == generation);
      } catch (UncheckedIOException unreachable) {
        // The next load deletes them.
        e.addSuppressed(unreachable);
      }
      throw e;
    }
    String _ =
        connection.call(
            redis -> redis.set(keys.manifest(), new Manifest(generation, tables).encode()));
    delete(connection, keys, other -> other < generation);
    return tables.stream().mapToLong(Manifest.Table::rows).sum();
  }

  private static Manifest.Table table(FeatureKey key, Feature feature) {
    return new Manifest.Table(key, feature.dataType(), feature.rows(), feature.columns());
  }

  private static void delete(Connection connection, Keys keys, LongPredicate generations) {
    ScanArgs rows = ScanArgs.Builder.matches(keys.allRowsPattern()).limit(4096);
    ScanCursor cursor = ScanCursor.INITIAL;
    while (!cursor.isFinished()) {
      ScanCursor from = cursor;
      KeyScanCursor<byte[]> page = connection.call(redis -> redis.scan(from, rows));
      byte[][] old =
          page.getKeys().stream()
              .filter(key -> generations.test(keys.generationOf(key)))
              .toArray(byte[][]::new);
      if (old.length > 0) {
        long _ = connection.call(redis -> redis.unlink(old));
      }
      cursor = page;
    }
  }
}
