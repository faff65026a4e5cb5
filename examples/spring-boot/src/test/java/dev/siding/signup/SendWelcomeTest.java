package dev.siding.signup;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import dev.siding.inline.InlineQueue;
import org.junit.jupiter.api.Test;

/** A job needs no Spring to be tested. */
class SendWelcomeTest {
  @Test
  void theWelcomeGoesToTheNewAddress() {
    Mailer mailer = mock(Mailer.class);

    new InlineQueue().service(Mailer.class, mailer).push(new SendWelcome("ann@example.com"));

    verify(mailer).send("ann@example.com", "Welcome!");
  }
}
