package dev.siding.internal.coordination.batches;

import dev.siding.Batch;
import dev.siding.QueueException;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.JobRepository;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A batch as its pusher and its members see it. */
public final class BatchHandle implements Batch {
  private final JobRepository repository;
  private final String id;
  private volatile @Nullable Progress lastSeen;

  public BatchHandle(JobRepository repository, String id) {
    this.repository = repository;
    this.id = id;
  }

  /** Empty if there is none, or it has been pruned. */
  public static Optional<Batch> find(JobRepository repository, String id) {
    return Ids.parse(id)
        .map(parsed -> new BatchHandle(repository, parsed.toString()))
        .filter(batch -> batch.read().isPresent())
        .map(Batch.class::cast);
  }

  @Override
  public String id() {
    return id;
  }

  public Optional<Progress> read() {
    Optional<Progress> progress =
        repository.reader().findKeys(List.of(BatchCounts.PREFIX + id)).stream()
            .findFirst()
            .map(key -> BatchCounts.of(key).progress());
    progress.ifPresent(seen -> lastSeen = seen);
    return progress;
  }

  @Override
  public Progress progress() {
    return read()
        .or(() -> Optional.ofNullable(lastSeen).filter(seen -> seen.pending() == 0))
        .orElseThrow(
            () ->
                new QueueException(
                    "Batch "
                        + id
                        + " is not in the store. It ended and was pruned, or the transaction that"
                        + " pushed it has not committed."));
  }

  @Override
  public String toString() {
    return "batch " + id;
  }
}
