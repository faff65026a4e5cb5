package dev.siding.stores;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.Secret;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Jobs that go wrong before an upgrade, and right after it. */
final class UpgradedJobs {
  static final String ODD = "nul \0, half \ud83d, whole \ud83d\ude00, \\u0000 \"\r\n\n\tat ...";

  private UpgradedJobs() {}

  /** The service that tells a job which side of the upgrade it is on, and hears what it does. */
  record Witness(boolean upgraded, Consumer<String> lines) {}

  private static boolean upgraded() {
    return JobContext.current().service(Witness.class).upgraded();
  }

  private static void say(String line) {
    JobContext.current().service(Witness.class).lines().accept(line);
  }

  record Plain(String name) implements Job {
    @Override
    public void run() {
      say(name);
    }
  }

  enum Halt {
    NONE,
    FAIL,
    HANG
  }

  /** Halts in the middle of its second step. */
  record Import(String name, Halt halt) implements Job {
    @Override
    public void run() throws Exception {
      JobContext context = JobContext.current();
      if (context.cursor().isEmpty()) {
        say(name + " begins");
        context.checkpoint(ODD);
      } else if (!context.cursor().orElseThrow().equals(ODD)) {
        say(name + " has another cursor");
      }
      context.step("fetch/all \u00e9", () -> say(name + " fetches"));
      context.step("copy", () -> copy(context));
    }

    private void copy(JobContext context) throws Exception {
      say(name + " copies from " + context.cursor().orElse("0"));
      if (!upgraded()) {
        context.result("so far " + ODD);
        context.progress(40, 100);
        context.checkpoint("40");
        if (halt == Halt.FAIL) {
          throw new IOException("attempt " + context.attempt() + " of " + name);
        } else if (halt == Halt.HANG) {
          say(name + " hangs");
          new CountDownLatch(1).await();
        }
      }
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ofMillis(name.equals("retrying") ? 86_400_000 : 0);
    }
  }

  record Failing(String name, String message) implements Job {
    @Override
    public void run() {
      if (!upgraded()) {
        throw JobContext.current().attempt() % 3 == 0
            ? new IllegalStateException(message, new IOException(ODD))
            : new IllegalArgumentException(message);
      }
      say(name);
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ZERO;
    }
  }

  sealed interface Payment {}

  record Card(@Secret String number) implements Payment {}

  record Voucher(int cents) implements Payment {}

  record Charge(@Secret String token, List<Payment> payments) implements Job {
    @Override
    public void run() {
      say(token + " " + payments);
    }
  }
}
