package io.graphflux.internal.valkey;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The PEM files of a connection, under the names that {@code valkey-cli} gives them. */
record Tls(Map<String, Path> files) {
  static final String TRUSTED = "cacert";

  private static final String CERTIFICATE = "cert";
  private static final String KEY = "key";

  /** Reads a URI's query. No message repeats it, since it may be the end of a password. */
  static Tls parse(String query) {
    Tls tls = new Tls(Map.of());
    for (String part : query.isEmpty() ? new String[0] : query.split("&", -1)) {
      if (!part.matches("(cacert|cert|key)=([^%@]|%\\p{XDigit}{2})+")) {
        throw Checks.refuse(
            "Valkey: the URI's query is not understood; write ?cacert=FILE&cert=FILE&key=FILE or some of those, and percent-encode the files and any password");
      }
      String[] pair = part.replace("+", "%2B").split("=", 2);
      tls = tls.with(pair[0], Path.of(URLDecoder.decode(pair[1], StandardCharsets.UTF_8)));
    }
    if (tls.files.containsKey(CERTIFICATE) != tls.files.containsKey(KEY)) {
      throw Checks.refuse("Valkey: the URI has only one of cert and key; give both, or neither");
    }
    return tls;
  }

  Tls with(String name, Path file) {
    var _ = Io.regularFile(file);
    Map<String, Path> more = new HashMap<>(files);
    Path earlier = more.put(name, file);
    if (earlier != null) {
      throw Checks.refuse("Valkey: both %s and %s are given as %s; give one", earlier, file, name);
    }
    return new Tls(Map.copyOf(more));
  }

  /** The files are read now, so that a wrong one is not taken for a fault of the network. */
  SslOptions options() {
    SslOptions.Builder options = SslOptions.builder().jdkSslProvider();
    if (files.containsKey(TRUSTED)) {
      options.trustManager(file(TRUSTED));
    }
    if (files.containsKey(KEY)) {
      options.keyManager(file(CERTIFICATE), file(KEY), null);
    }
    try {
      if (!files.isEmpty()) {
        var _ = options.build().createSslContextBuilder().build();
      }
      return options.build();
    } catch (IllegalArgumentException | IOException | GeneralSecurityException e) {
      throw Checks.refuse(
          "Valkey: the files %s cannot be used (%s); give certificates as PEM, and an RSA or EC key without a password, as \"openssl pkcs8 -topk8 -nocrypt\" writes it",
          new TreeMap<>(files), e.getMessage());
    }
  }

  private File file(String name) {
    return Checks.known("file", name, files).toFile();
  }
}
