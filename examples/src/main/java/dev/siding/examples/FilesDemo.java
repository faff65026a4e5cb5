package dev.siding.examples;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterators;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.JobState;
import dev.siding.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Two worker processes append a stream of records to 4,000 files, in order within each file. */
public final class FilesDemo {
  private static final int FILES = 4_000;
  private static final int LIST = 2_000;
  private static final int BAR = 30;
  private static final Duration REDRAW = Duration.ofMillis(250);
  private static final Duration MAX_WAIT = Duration.ofMinutes(1);

  private final Path directory;
  private final int records;

  FilesDemo(Path directory, int records) {
    this.directory = directory;
    this.records = records;
  }

  /** Takes a number of records and a JDBC URL, both optional, in either order. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int records = 100_000;
    String url = null;
    for (String argument : args) {
      if (argument.startsWith("jdbc:")) {
        url = argument;
      } else if (argument.matches("[1-9][0-9]{0,8}")) {
        records = Integer.parseInt(argument);
      } else {
        System.err.println("Usage: bin/demo files [RECORDS] [jdbc:postgresql://HOST/DATABASE]");
        System.exit(2);
      }
    }
    Path directory = Files.createTempDirectory("siding-demo");
    try {
      new FilesDemo(directory, records)
          .run(url != null ? url : "jdbc:sqlite:" + directory.resolve("jobs.db"));
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private void run(String url) throws IOException, InterruptedException {
    Map<String, String> environment = Map.of("SIDING_URL", url);
    double seconds;
    try (Queue queue = Worker.pusherTo(url);
        Worker first = new Worker(directory, environment);
        Worker second = new Worker(directory, environment)) {
      seconds = stream(queue, List.of(first, second));
    }
    check();
    System.out.printf(
        Locale.ROOT,
        "%,d files hold all %,d records, each once and in order.%n%.1f s, %,.0f records a"
            + " second.%n",
        Math.min(FILES, records),
        records,
        seconds,
        records / seconds);
  }

  /** Pushes while the workers work. Returns the seconds from first push to last outcome. */
  private double stream(Queue queue, List<Worker> workers) throws InterruptedException {
    Iterator<List<Append>> lists =
        Iterators.partition(IntStream.range(0, records).mapToObj(this::record).iterator(), LIST);
    long earlier = queue.admin().count(JobState.SUCCEEDED);
    long start = System.nanoTime();
    long drawn = start;
    long moved = start;
    for (long pushed = 0, written = 0; written < records; ) {
      if (lists.hasNext()) {
        List<Append> list = lists.next();
        queue.pushAll(list);
        pushed += list.size();
      } else {
        Thread.sleep(REDRAW.toMillis() / 10);
      }
      long now = System.nanoTime();
      if (now - drawn >= REDRAW.toNanos()) {
        long count = queue.admin().count(JobState.SUCCEEDED) - earlier;
        moved = count > written ? now : moved;
        checkState(
            now - moved < MAX_WAIT.toNanos()
                && workers.stream().anyMatch(worker -> worker.process.isAlive()),
            "The workers stopped after %s records.",
            count);
        written = count;
        drawn = now;
        draw(pushed, written);
      }
    }
    System.out.println();
    return (System.nanoTime() - start) / 1e9;
  }

  private void draw(long pushed, long written) {
    String bar = "#".repeat((int) (BAR * written / records));
    System.out.printf(
        Locale.ROOT, "\r[%-" + BAR + "s] %,d pushed, %,d written", bar, pushed, written);
  }

  /** The stream deals its records out to the files in turn. */
  Append record(int index) {
    return Append.of(directory.resolve(index % FILES + ".log"), index / FILES);
  }

  /** Fails unless each file has just its records, in order. */
  void check() throws IOException {
    for (int first = 0; first < Math.min(FILES, records); first++) {
      StringBuilder expected = new StringBuilder();
      for (int index = first; index < records; index += FILES) {
        expected.append(record(index).line());
      }
      Path file = Path.of(record(first).file());
      checkState(
          Files.readString(file).contentEquals(expected),
          "%s has a record missing, doubled or out of order.",
          file.getFileName());
    }
  }
}
