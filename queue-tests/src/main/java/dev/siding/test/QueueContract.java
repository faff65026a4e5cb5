package dev.siding.test;

import dev.siding.Queue;
import dev.siding.Queues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The behaviour that every backend shares, as JUnit tests. Extend it to test a backend.
 *
 * <p>No test is skipped: one that needs a feature that the backend lacks checks that the feature is
 * refused, by name and with nothing changed. After each test, a backend with {@link Feature#ADMIN}
 * must account for every job.
 */
@ExtendWith(ContractExtension.class)
public abstract class QueueContract
    implements PushCases,
        SubmitCases,
        OptionCases,
        HandleCases,
        FailureCases,
        ListCases,
        AdminCommandCases,
        OverviewCases,
        UniqueCases,
        LimitCases,
        RateCases,
        AfterCases,
        BatchCases,
        AtomicCases,
        CheckpointCases,
        CloseCases {

  /** What a backend may have beyond {@code push(Job)}. */
  public enum Feature {
    /** The option {@code queue}. */
    NAMED_QUEUES,
    /** The option {@code priority}, and push order among equals. */
    PRIORITIES,
    /** The options {@code delay} and {@code at}, and snoozing. */
    DELAYS,
    /** The option {@code maxAttempts}, backoff and giving up. */
    RETRIES,
    /** The option {@code timeout}. */
    TIMEOUTS,
    /** The option {@code meta}. */
    META,
    /** {@link dev.siding.JobHandle} and {@link Queue#find}. */
    HANDLES,
    /** {@link dev.siding.QueueAdmin}, but for pausing. */
    ADMIN,
    /** {@link dev.siding.QueueAdmin#pause} and {@link dev.siding.QueueAdmin#resume}. */
    PAUSE,
    /** {@link dev.siding.JobContext}, services, run interceptors and the error handler. */
    CONTEXT,
    /** The options {@code unique} and {@code coalesce}. */
    UNIQUE,
    /** The options {@code ordered}, {@code concurrency} and {@code rate}. */
    LIMITS,
    /** The option {@code after}, {@link Queue#pushAtomically} and batches. */
    WORKFLOWS
  }

  protected QueueContract() {}

  /**
   * Opens an empty queue, which the contract closes. Add what chooses the backend to the settings,
   * and return {@code builder.properties(settings).build()}.
   */
  protected abstract Queue open(Queues.Builder builder, Properties settings);

  /** What the backend has. It must refuse the rest. */
  protected abstract Set<Feature> features();

  /**
   * A new connection to the database of the queue that was opened with these settings, if {@link
   * Queue#within} can join its transactions. The contract closes it.
   */
  protected Optional<Connection> connect(Properties settings) throws SQLException {
    return Optional.empty();
  }

  /** Whether waiting jobs outlive {@code close()}. If not, each must be run or reported. */
  protected boolean keepsWaitingJobs() {
    return false;
  }
}
