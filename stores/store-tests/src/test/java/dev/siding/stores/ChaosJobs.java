package dev.siding.stores;

import com.google.common.base.Splitter;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.internal.store.Micros;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The jobs of a chaos run. Each has a number, and notes every start in its process's journal. */
final class ChaosJobs {
  static final String TABLE = "CREATE TABLE chaos_rows (number integer)";
  static final String ROWS = "SELECT number FROM chaos_rows";

  private ChaosJobs() {}

  static Job numbered(int number) {
    if (hasKeys(number)) {
      return new Keyed(number);
    }
    return writesARow(number) && hasTransactions() ? new ExactlyOnce(number) : new Plain(number);
  }

  /** One job in twenty has keys, and later one in a hundred, since they run a few at a time. */
  static JobOptions optionsOf(int number) {
    JobOptions none = JobOptions.defaults();
    if (number >= 20_000 && number / 100 % 5 != 0) {
      return none;
    }
    int group = number / 100 % 4;
    return switch (number % 100) {
      case 11 -> none.ordered("file-" + group);
      case 12 -> none.ordered("file-" + group).concurrency("all", 3);
      case 13 -> none.concurrency("tenant-" + group, 1).concurrency("all", 3);
      case 14 -> none.concurrency("tenant-" + group, 1).unique("job-" + number);
      case 15 -> none.concurrency("all", 3).rate("api", 50, Duration.ofMillis(100));
      default -> none;
    };
  }

  static boolean hasKeys(int number) {
    return optionsOf(number).involvesOthers();
  }

  /** Whether this process's store can join a transaction. */
  static boolean hasTransactions() {
    return Stores.speaksSql(System.getProperty("siding.url"));
  }

  static boolean writesARow(int number) {
    return number % 250 == 0;
  }

  record Plain(int number) implements Job {
    @Override
    public void run() throws Exception {
      noteStart(number);
      // Some jobs linger, so that a kill finds them running.
      if (number % 50 == 1) {
        Thread.sleep(10);
      }
    }
  }

  record Keyed(int number) implements Job {
    @Override
    public void run() throws Exception {
      long start = Micros.of(Instant.now());
      noteStart(number);
      Thread.sleep(2);
      System.out.println(new Span(number, start, Micros.of(Instant.now())).line());
    }

    @Override
    public JobOptions options() {
      return optionsOf(number);
    }
  }

  /** The microseconds during which a job with keys ran. */
  record Span(int number, long start, long end) {
    String line() {
      return "span " + number + " " + start + " " + end;
    }

    static List<Span> read(List<String> output) {
      return output.stream()
          .map(Splitter.on(' ')::splitToList)
          .filter(words -> words.get(0).equals("span"))
          .map(
              words ->
                  new Span(
                      Integer.parseInt(words.get(1)),
                      Long.parseLong(words.get(2)),
                      Long.parseLong(words.get(3))))
          .toList();
    }
  }

  record Tick() implements Job {
    static final String QUEUE = "ticks";

    @Override
    public void run() {}

    @Override
    public JobOptions options() {
      return JobOptions.defaults().queue(QUEUE);
    }
  }

  /** Runs until a file appears, through every kill of its worker, and keeps checkpointing. */
  record Lasting(String until) implements Job {
    static final String QUEUE = "lasting";

    @Override
    public void run() throws InterruptedException {
      JobContext context = JobContext.current();
      long page = context.cursor().map(Long::valueOf).orElse(0L);
      while (!Files.exists(Path.of(until))) {
        try {
          context.checkpoint(Long.toString(++page));
        } catch (QueueException away) {
          // The store has crashed, and the next checkpoint will do.
        }
        Thread.sleep(500);
      }
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().queue(QUEUE).maxAttempts(1);
    }
  }

  /** Always fails, with a long trace and a message of its own. */
  record Failing(int number) implements Job {
    static final int ATTEMPTS = 4;

    @Override
    public void run() {
      throw errorAt(150);
    }

    private static IllegalStateException errorAt(int depth) {
      return depth == 0
          ? new IllegalStateException("No answer to request " + UUID.randomUUID())
          : errorAt(depth - 1);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().queue("storm-" + number % 4).maxAttempts(ATTEMPTS);
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ofSeconds(1);
    }
  }

  record ExactlyOnce(int number) implements Job {
    @Override
    public void run() throws IOException {
      noteStart(number);
      try (Connection transaction = Sql.connect(System.getProperty("siding.url"))) {
        transaction.setAutoCommit(false);
        Sql.execute(transaction, "INSERT INTO chaos_rows VALUES (" + number + ")");
        JobContext.current().succeedWithin(transaction);
        transaction.commit();
      } catch (SQLException | QueueException e) {
        // Spares the backoff. The audit still wants a reason for the repeat.
        JobContext.current().snooze(Duration.ofMillis(200));
      }
    }
  }

  /** One start of a job. {@code worker} is the number of its process. */
  record Run(int number, long id, long millis, int worker) {
    static final int BYTES = Integer.BYTES + 2 * Long.BYTES;

    static List<Run> readAll(Path journal, int worker) throws IOException {
      List<Run> runs = new ArrayList<>();
      ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(journal));
      while (bytes.remaining() >= BYTES) {
        runs.add(new Run(bytes.getInt(), bytes.getLong(), bytes.getLong(), worker));
      }
      return runs;
    }
  }

  /** One unbuffered write, which a kill cannot undo. */
  private static void noteStart(int number) throws IOException {
    JobContext context = JobContext.current();
    context
        .service(FileOutputStream.class)
        .write(
            ByteBuffer.allocate(Run.BYTES)
                .putInt(number)
                .putLong(Long.parseLong(context.id()))
                .putLong(System.currentTimeMillis())
                .array());
  }

  /** A worker process, given its journal. It ends with its parent. */
  public static void main(String[] args) throws IOException {
    Queues.builder()
        .properties(System.getProperties())
        .service(FileOutputStream.class, new FileOutputStream(args[0], true))
        .schedule("tick", Schedule.cron("* * * * * *"), new Tick())
        .build();
    System.out.println("ready");
    System.in.readAllBytes();
  }
}
