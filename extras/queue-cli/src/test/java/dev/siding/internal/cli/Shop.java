package dev.siding.internal.cli;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Secret;
import java.util.Properties;

/** An application, whose classes the command has only when it is given them. */
final class Shop {
  static final String ESCAPES = "\033[2J\007\u009b\177";

  record Mail(String address, @Secret String token) implements Job {
    @Override
    public void run() {
      System.out.println("Mailed " + address);
    }
  }

  /** {@link Mail}, after its secret has changed type. */
  record PinMail(String address, @Secret int token) implements Job {
    @Override
    public void run() {}
  }

  record Broken(String text) implements Job {
    @Override
    public void run() {
      throw new IllegalStateException("No luck with " + text);
    }
  }

  private Shop() {}

  static Queue open(String url, int workers) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    settings.setProperty("siding.workers", Integer.toString(workers));
    return Queues.load(settings);
  }
}
