package io.graphflux.djl;

import static org.junit.jupiter.api.Assumptions.abort;

import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDManager;

/**
 * The PyTorch engine, offline. Tests skip where its native libraries are missing or cannot link.
 */
public final class Natives {
  private Natives() {}

  public static NDManager newManager() {
    Offline.enable();
    if (Natives.class.getResource("/native/lib/pytorch.properties") == null) {
      return skip(
          "the build has none for this platform; see -Ddjl.natives in docs/reference/integrations.md");
    }
    try {
      return Engine.getEngine("PyTorch").newBaseManager();
    } catch (EngineException e) {
      if (e.getCause() instanceof UnsatisfiedLinkError link) {
        return skip(link.getMessage());
      }
      throw e;
    }
  }

  private static NDManager skip(String reason) {
    String message = "Skipping a test that needs PyTorch's native libraries: " + reason;
    System.out.println(message);
    return abort(message);
  }
}
