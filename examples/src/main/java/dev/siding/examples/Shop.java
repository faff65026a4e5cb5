package dev.siding.examples;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Secret;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Random;

/** The jobs of an online shop, and a steady stream of customers who cause them. */
final class Shop {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final JobOptions MAIL = PLAIN.queue("mail").maxAttempts(2);

  record SendReceipt(int order, String to) implements Job {
    @Override
    public void run() throws IOException, InterruptedException {
      Thread.sleep(80);
      if (order % 23 == 0) {
        throw new IOException("550 no mailbox for " + to);
      }
    }

    @Override
    public boolean givesUpOn(Throwable error) {
      return error instanceof IOException;
    }
  }

  record ChargeCard(int order, int cents, @Secret String card) implements Job {
    @Override
    public void run() throws IOException, InterruptedException {
      Thread.sleep(150);
      if (order % 41 == 0) {
        throw new IllegalStateException("Order " + order + " has no billing address");
      }
      if (order % 9 == 0 && JobContext.current().attempt() == 1) {
        throw new SocketTimeoutException("The bank did not answer in 3000 ms");
      }
    }
  }

  record ResizePhoto(int product, int width) implements Job {
    @Override
    public void run() throws InterruptedException {
      Thread.sleep(width);
    }
  }

  record ExportOrders(String format) implements Job {
    @Override
    public void run() throws InterruptedException {
      int pages = 40;
      for (int page = 1; page <= pages && !JobContext.current().closing(); page++) {
        Thread.sleep(500);
        JobContext.current().progress(page, pages);
      }
    }
  }

  record SyncStock(String warehouse) implements Job {
    @Override
    public void run() throws InterruptedException {
      Thread.sleep(700);
    }
  }

  private final Random random = new Random(1);
  private final Queue queue;
  private int orders;

  Shop(Queue queue) {
    this.queue = queue;
  }

  /** Pushes what this second of the shop's day brings. */
  void simulate(int second) {
    long customers = Math.round(6 + 4 * Math.sin(second / 15.0)) + random.nextInt(3);
    for (int i = 0; i < customers; i++) {
      sell(orders++);
    }
    if (second % 20 == 0) {
      queue.pushBatch(
          batch -> {
            for (int product = 0; product < 40; product++) {
              batch.push(
                  new ResizePhoto(product, 800), PLAIN.queue("photos").concurrency("resizer", 2));
            }
            batch.onSuccess(new SyncStock("catalogue"));
          });
      queue.push(new ExportOrders("csv"), PLAIN.queue("reports").ordered("exports"));
      for (int depot = 1; depot <= 8; depot++) {
        queue.push(
            new SyncStock("depot-" + depot), PLAIN.rate("supplier", 1, Duration.ofSeconds(2)));
      }
    }
  }

  private void sell(int order) {
    String customer = "customer" + random.nextInt(500);
    queue.push(
        new ChargeCard(order, 500 + random.nextInt(20_000), "4242 4242 4242 4242"),
        PLAIN.queue("payments").priority(1).maxAttempts(2).meta("customer", customer));
    queue.push(new SendReceipt(order, customer + "@example.com"), MAIL.meta("customer", customer));
    if (order % 10 == 0) {
      queue.push(new SendReceipt(order, "accounts@example.com"), MAIL.delay(Duration.ofHours(1)));
    }
  }
}
