package io.graphflux.summary;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkippedTest {
  @Test
  void thisBuildsSkipsAreCountedByModuleAndReason(@TempDir Path root) throws Exception {
    Path reports =
        Files.createDirectories(root.resolve("integrations/spark/target/surefire-reports"));
    Files.writeString(
        reports.resolve("TEST-A.xml"),
        """
        <testsuite>
          <testcase><skipped message="no server"/></testcase>
          <testcase><skipped>org.opentest4j.TestAbortedException: Assumption failed: no server
            at A.b</skipped></testcase>
          <testcase/>
        </testsuite>
        """);

    assertThat(Skipped.since(root, Instant.EPOCH))
        .contains("  2 in integrations/spark: no server\n", ".ci/run")
        .doesNotContain("-Pspark");
    assertThat(Skipped.since(root, Instant.MAX)).contains("-Pspark").doesNotContain("no server");
  }
}
