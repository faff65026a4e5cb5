package dev.siding.stores;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.QueueException;
import dev.siding.Queues;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The jobs of a chaos run. Each has a number, and notes every start in its process's journal. */
final class ChaosJobs {
  static final String TABLE = "CREATE TABLE chaos_rows (number integer)";
  static final String ROWS = "SELECT number FROM chaos_rows";

  private ChaosJobs() {}

  static Job numbered(int number) {
    return writesARow(number) ? new ExactlyOnce(number) : new Plain(number);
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
        .build();
    System.out.println("ready");
    System.in.readAllBytes();
  }
}
