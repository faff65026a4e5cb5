package dev.siding.signup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.verify;

import dev.siding.inline.TestQueue;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest(
    properties = {"siding.backend=test", "spring.datasource.url=jdbc:sqlite:target/test.db"})
@Transactional
class SignUpsTest {
  @Autowired private SignUps signUps;
  @Autowired private TestQueue queue;
  @MockitoBean private Mailer mailer;

  @Test
  void aNewUserIsWelcomed() {
    signUps.signUp("ann@example.com");

    assertThat(queue.jobs()).containsExactly(new SendWelcome("ann@example.com"));
    queue.drain();
    verify(mailer).send("ann@example.com", "Welcome!");
  }

  @Test
  void nobodyIsWelcomedTwice() {
    signUps.signUp("ann@example.com");

    assertThatThrownBy(() -> signUps.signUp("ann@example.com")).hasMessageContaining("already");

    assertThat(queue.jobs()).hasSize(1);
  }
}
