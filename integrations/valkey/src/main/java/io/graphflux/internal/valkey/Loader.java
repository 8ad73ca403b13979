package io.graphflux.internal.valkey;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanCursor;
import io.lettuce.core.ScriptOutputType;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies a store to the server, and finds it there again. Each load writes keys of its own and
 * publishes them with one {@code SET}, so no reader ever sees half a load, or rows from two. Of
 * loads that overlap, only the last to begin is published.
 */
public final class Loader {
  /** The manifest's own value counts too, since a request may be sent twice. */
  private static final String PUBLISH =
      """
      if redis.call('GET', KEYS[1]) ~= ARGV[1] and redis.call('GET', KEYS[2]) ~= ARGV[2] then return 0 end
      redis.call('SET', KEYS[2], ARGV[2])
      return 1
      """;

  private final Connection connection;
  private final Keys keys;

  public Loader(Connection connection, String name) {
    this.connection = connection;
    keys = new Keys(name, connection.isCluster());
  }

  /** The features under the name, which must be those of {@code data} if that is given. */
  public FeatureStore open(@Nullable Dataset data) {
    Manifest manifest = manifest();
    if (manifest == null) {
      throw Checks.refuse(
          "%s has no features named \"%s\"; load them with graphflux valkey-load",
          connection, keys.name());
    }
    FeatureStore stored = features(manifest);
    String owner = owner(manifest);
    if (data != null
        && !(data.features().keys().isEmpty()
            ? owner.isEmpty() || owner.endsWith(" " + Owner.of(data).graph())
            : Owner.haveSameRows(data.features(), stored))) {
      throw Checks.refuse(
          "%s has other features under the name \"%s\" than this data set's; load them again with graphflux valkey-load, or say which to use with --valkey-name",
          connection, keys.name());
    }
    return stored;
  }

  /** Refuses to replace what was loaded from another folder and has other rows. */
  public long load(Dataset data) {
    Owner owner = Owner.of(data);
    Manifest old = manifest();
    if (old != null
        && !owner(old).startsWith(owner.place() + " ")
        && !Owner.haveSameRows(data.features(), features(old))) {
      throw Checks.refuse(
          "%s has another data set's features under the name \"%s\"; choose a new name with --valkey-name, or give that one to replace them",
          connection, keys.name());
    }
    return load(data.features(), owner);
  }

  private @Nullable Manifest manifest() {
    byte[] stored = get(keys.manifest());
    return stored.length == 0
        ? null
        : Manifest.decode(connection + ": \"" + keys.name() + "\"", stored);
  }

  private String owner(Manifest manifest) {
    return new String(get(keys.owner(manifest.generation())), StandardCharsets.US_ASCII);
  }

  private byte[] get(byte[] key) {
    return connection.call(redis -> redis.get(key).defaultIfEmpty(new byte[0]));
  }

  private FeatureStore features(Manifest manifest) {
    FeatureStore store = FeatureStore.empty();
    for (int table = 0; table < manifest.tables().size(); table++) {
      Manifest.Table shape = manifest.tables().get(table);
      store =
          store.with(
              shape.key(),
              new ValkeyFeature(connection, keys, keys.rows(manifest.generation(), table), shape));
    }
    return store;
  }

  /** Returns the rows written. */
  public long load(FeatureStore features, @Nullable Owner owner) {
    List<Manifest.Table> tables =
        features.keys().stream().map(key -> table(key, features.get(key))).toList();
    long generation = connection.call(redis -> redis.incr(keys.generations()));
    try {
      for (int i = 0; i < tables.size(); i++) {
        ValkeyFeature remote =
            new ValkeyFeature(connection, keys, keys.rows(generation, i), tables.get(i));
        FeatureRows.scan(
            features.get(tables.get(i).key()),
            (first, rows) -> remote.write(row -> first + row, rows));
      }
      if (owner != null) {
        String _ =
            connection.call(
                redis -> redis.set(keys.owner(generation), Keys.bytes(owner.toString())));
      }
    } catch (RuntimeException e) {
      try {
        delete(other -> other == generation);
      } catch (UncheckedIOException unreachable) {
        // The next load deletes them.
        e.addSuppressed(unreachable);
      }
      throw e;
    }
    byte[][] names = {keys.generations(), keys.manifest()};
    byte[][] values = {Keys.bytes("" + generation), new Manifest(generation, tables).encode()};
    if (!connection.<Boolean>call(
        redis -> redis.<Boolean>eval(PUBLISH, ScriptOutputType.BOOLEAN, names, values).single())) {
      delete(other -> other == generation);
      throw Checks.refuse(
          "%s: another load under the name \"%s\" began meanwhile, so this one is given up; load one at a time, or choose another name",
          connection, keys.name());
    }
    delete(other -> other < generation);
    return tables.stream().mapToLong(Manifest.Table::rows).sum();
  }

  private static Manifest.Table table(FeatureKey key, Feature feature) {
    return new Manifest.Table(key, feature.dataType(), feature.rows(), feature.columns());
  }

  private void delete(LongPredicate generations) {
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
