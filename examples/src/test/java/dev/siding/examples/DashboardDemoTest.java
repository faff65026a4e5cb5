package dev.siding.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import dev.siding.fixtures.ChildJvm;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DashboardDemoTest {
  @Test
  void itsPagesFillUpAndItLeavesNoFileWhenStopped(@TempDir Path directory) throws Exception {
    try (ChildJvm demo =
        ChildJvm.of(DashboardDemo.class).property("java.io.tmpdir", directory.toString()).start()) {
      URI address = URI.create(demo.awaitLine("The dashboard is at").replaceAll(".* ", ""));

      awaitText(address, "payments", "photos", "reports");
      awaitText(address.resolve("dead"), "SendReceipt", "no mailbox");
      awaitText(address.resolve("schedules"), "nightly-export");
      awaitText(address.resolve("keys"), "resizer");
      demo.signal(ChildJvm.Signal.TERM);

      assertThat(demo.awaitExit()).isEqualTo(143);
      assertThat(directory).isDirectoryNotContaining("glob:**/siding-demo*");
    }
  }

  private static void awaitText(URI page, String... parts) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(Resources.toString(page.toURL(), UTF_8)).contains(parts));
  }
}
