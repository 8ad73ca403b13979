package io.graphflux.djl;

import io.graphflux.errors.Checks;
import java.util.Map;
import java.util.Properties;

/**
 * Keeps DJL off the network. Left alone, it asks the cloud metadata address which machine it is on,
 * reports that to its makers, and downloads native libraries.
 */
public final class Offline {
  // This class must name no type of DJL's, so that it can run before any of them is loaded.

  private Offline() {}

  /**
   * Turns on DJL's offline mode and opts out of its telemetry, for the whole JVM. Call it first in
   * {@code main}: DJL reports while its {@code Engine} class initialises.
   *
   * @throws IllegalArgumentException if {@code DJL_OFFLINE} in the environment would overrule it
   */
  public static void enable() {
    enable(System.getenv(), System.getProperties());
  }

  static void enable(Map<String, String> environment, Properties properties) {
    properties.setProperty("ai.djl.offline", "true");
    properties.setProperty("OPT_OUT_TRACKING", "true");
    String overruling = environment.getOrDefault("DJL_OFFLINE", "true");
    if (!Boolean.parseBoolean(overruling)) {
      throw Checks.refuse(
          "the environment has DJL_OFFLINE=%s, which lets DJL use the network; unset it, or set it"
              + " to true",
          overruling);
    }
  }
}
