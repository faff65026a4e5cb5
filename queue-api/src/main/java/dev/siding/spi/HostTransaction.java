package dev.siding.spi;

import dev.siding.QueueException;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A transaction of the {@link HostIntegration}, which a push must commit or roll back with. */
public interface HostTransaction {
  /** Is given all the items that were left with it, at once and in order. */
  interface Ending<T> {
    /** Called after the commit. */
    default void committed(List<T> items) {}

    /** Also called for the items since a savepoint that is rolled back to. */
    default void rolledBack(List<T> items) {}

    /** The commit failed in a way that leaves unknown whether it happened. */
    default void inDoubt(List<T> items, QueueException why) {
      rolledBack(items);
    }
  }

  /** Its connection, if it is a transaction on this database and can write. */
  @Nullable Connection connectionTo(DataSource source);

  /** Leaves an item for {@code ending} to be given when the transaction ends. */
  <T> void atEnd(Ending<T> ending, T item);
}
