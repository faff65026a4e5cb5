package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.siding.Job;
import dev.siding.Secret;
import dev.siding.internal.json.Trip.Idle;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretFieldsTest {
  record Login(String user, @Secret String password) implements Idle {}

  record Sync(List<Login> logins, @Secret Map<String, String> headers, int tries) implements Idle {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Sparse(@Secret String token, @Secret String password, int tries) implements Idle {}

  private static final Sync SYNC =
      new Sync(List.of(new Login("ann", "hunter2")), Map.of("key", "hunter3"), 3);

  private static String shown(Job job) {
    return Trip.codec(Map.of()).describe(Trip.store(job));
  }

  @Test
  void aSecretIsMaskedAtAnyDepthAndStillReachesTheJob() {
    assertThat(shown(SYNC.logins().get(0))).isEqualTo("{\"user\":\"ann\",\"password\":\"***\"}");
    assertThat(shown(SYNC))
        .contains("ann", "\"headers\":\"***\"", "\"tries\":3")
        .doesNotContain("hunter");
    assertThat(Trip.andBack(SYNC)).isEqualTo(SYNC);
  }

  @Test
  void jsonThatIsCutShortAnywhereShowsNoSecret() {
    String json = (String) Trip.store(SYNC).payload;

    for (int length = 0; length <= json.length(); length++) {
      assertThat(SecretFields.mask(json.substring(0, length))).doesNotContain("hu");
    }
  }

  @Test
  void aNullSecretDoesNotUnmaskTheNext() {
    assertThat(shown(new Sparse(null, "hunter2", 3)))
        .isEqualTo("{\"token\":\"***\",\"password\":\"***\",\"tries\":3}");
  }
}
