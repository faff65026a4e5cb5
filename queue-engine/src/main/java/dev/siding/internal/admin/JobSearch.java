package dev.siding.internal.admin;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Lists of jobs, put together from a store's partitions. */
public record JobSearch(JobRepository repository, StoreReader reader) {
  /** How many rows a search reads before it returns a page, full or not. */
  private static final int MOST_READ = 4_000;

  private static final int PIECE = 1000;

  /** How many errors are read at once. */
  private static final int MOST_ERRORS = 1000;

  private static final Pattern NUMBERS =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\d+");

  public JobSearch(JobRepository repository) {
    this(repository, repository.readerOfAll());
  }

  private List<QueuePartition> partitions(JobFilter filter) {
    return filter.queue() != null
        ? List.of(new QueuePartition(filter.state(), filter.queue()))
        : reader.snapshot(Set.of(filter.state()), QueuePauses.PREFIX).heads().stream()
            .map(StoreReader.Head::partition)
            .toList();
  }

  /** Hands over every matching row, a piece at a time. */
  public void scan(JobFilter filter, Consumer<List<JobRow>> each) {
    for (QueuePartition partition : partitions(filter)) {
      Pager.ofRows(reader, partition, PIECE)
          .forEachPage(
              rows -> each.accept(rows.stream().filter(row -> matches(row, filter)).toList()));
    }
  }

  /** What failures have in common that differ only in ids and counts. */
  static String signature(List<JobInfo.FailedAttempt> errors) {
    if (errors.isEmpty()) {
      return "";
    }
    JobInfo.FailedAttempt last = errors.get(errors.size() - 1);
    String message =
        NUMBERS
            .matcher(Ascii.truncate(last.message(), 200, "...").lines().findFirst().orElse(""))
            .replaceAll("#");
    return last.type() + (message.isEmpty() ? "" : ": " + message);
  }

  /** Some matching rows, and where to go on if there may be more. */
  record Found(List<JobRow> rows, Optional<String> next) {}

  JobPage page(JobFilter filter) {
    Found found = find(filter);
    return new JobPage(infos(found.rows()), found.next());
  }

  Found find(JobFilter filter) {
    boolean backwards = filter.state().hasEnded();
    List<QueuePartition> partitions = partitions(filter);
    Comparator<JobRow> order =
        Comparator.comparing(
            JobRow::cursor,
            backwards ? Comparator.<Cursor>reverseOrder() : Comparator.<Cursor>naturalOrder());
    Cursor from =
        filter.after() != null ? parse(filter.after()) : backwards ? Cursor.LAST : Cursor.FIRST;
    List<JobRow> jobs = new ArrayList<>();
    // One more than is wanted, to learn whether there is a next page.
    int step = filter.limit() + 1;
    int read = 0;
    while (read < MOST_READ) {
      List<JobRow> rows = new ArrayList<>();
      for (QueuePartition partition : partitions) {
        rows.addAll(reader.page(partition, from, backwards, step));
      }
      read += rows.size();
      rows.sort(order);
      for (JobRow row : Iterables.limit(rows, step)) {
        if (matches(row, filter)) {
          if (jobs.size() == filter.limit()) {
            return new Found(jobs, Optional.of(format(from)));
          }
          jobs.add(row);
        }
        from = row.cursor();
      }
      if (rows.size() < step) {
        return new Found(jobs, Optional.empty());
      }
      step = Math.max(step, 2000 / partitions.size());
    }
    return new Found(jobs, Optional.of(format(from)));
  }

  static boolean matches(JobRow row, JobFilter filter) {
    String type = row.spec().type;
    String wanted = filter.type();
    return row.state() == filter.state()
        && (wanted == null
            || type.equals(wanted)
            || type.endsWith("." + wanted)
            || type.endsWith("$" + wanted))
        && (filter.error() == null || filter.error().equals(signature(row.notes().errors())))
        && (filter.worker() == null || filter.worker().equals(Long.toString(row.worker())))
        && row.options().meta().entrySet().containsAll(filter.meta().entrySet());
  }

  private static String format(Cursor cursor) {
    return cursor.rank() + "_" + cursor.at() + "_" + cursor.id();
  }

  private static Cursor parse(String text) {
    List<String> parts = Splitter.on('_').splitToList(text);
    try {
      return new Cursor(
          Integer.parseInt(parts.get(0)),
          Long.parseLong(parts.get(1)),
          Long.parseLong(parts.get(2)));
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(
          "\"" + Text.printable(text) + "\" is not the next() of a page.", e);
    }
  }

  List<JobInfo> infos(List<JobRow> rows) {
    List<JobInfo> infos = new ArrayList<>();
    long most = rows.stream().mapToLong(row -> row.notes().number(Notes.FAILURES)).max().orElse(0);
    for (List<JobRow> some :
        Lists.partition(
            rows,
            MOST_ERRORS
                / Ints.constrainToRange(Ints.saturatedCast(most), 1, JobRecords.MOST_ERRORS))) {
      JobRecords records = JobRecords.of(reader, some);
      some.forEach(row -> infos.add(info(row, records, repository)));
    }
    return infos;
  }

  static JobInfo info(JobRow row, JobRecords records, JobRepository repository) {
    long wallOffset = repository.wallOffset();
    boolean untimed = row.claim() == 0 && row.state() == JobState.SUCCEEDED;
    return new JobInfo(
        Long.toString(row.id()),
        row.spec().type,
        repository.codec.describe(row.spec()),
        row.state(),
        row.options(),
        row.attempts() + (row.state() == JobState.RUNNING ? 1 : 0),
        records.errors(row),
        Micros.instant(row.pushed() + wallOffset),
        // The first to wait for a permit is scheduled for when that comes.
        Micros.instant(
            (row.state() == JobState.SCHEDULED ? Math.max(row.at(), row.due()) : row.due())
                + wallOffset),
        row.claim() == 0
            ? Optional.empty()
            : Optional.of(Micros.instant(row.started() + wallOffset)),
        row.state().hasEnded() && !untimed
            ? Optional.of(Micros.instant(row.at() + wallOffset))
            : Optional.empty(),
        records.progressOf(row),
        records.resultOf(row),
        row.claim() == 0 && row.state() != JobState.RUNNING
            ? Optional.empty()
            : Optional.of(Long.toString(row.worker())));
  }
}
