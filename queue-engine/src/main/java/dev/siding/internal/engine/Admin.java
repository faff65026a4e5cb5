package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.QueueInfo;
import dev.siding.internal.Text;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** {@link QueueAdmin} for every queue that has an engine. */
public class Admin implements QueueAdmin {
  private final Engine engine;

  public Admin(Engine engine) {
    this.engine = engine;
  }

  @Override
  public long count(JobState state) {
    return engine.look().count(requireNonNull(state, "state"));
  }

  @Override
  public List<QueueInfo> queues() {
    return listing().queues();
  }

  @Override
  public JobPage list(JobFilter filter) {
    return listing().page(filter);
  }

  private Listing listing() {
    return new Listing(engine.look(), engine.store.wallOffset());
  }

  @Override
  public Optional<JobInfo> info(String id) {
    return row(id).map(row -> Listing.info(row, engine.store.wallOffset()));
  }

  @Override
  public String why(String id) {
    return row(id)
        .map(new Why(engine.store.catalog(), engine.store instanceof SharedStore)::of)
        .orElse("There is no job " + Text.printable(id) + "; it may have ended and been pruned.");
  }

  private Optional<Row> row(String id) {
    return Ids.parse(id).flatMap(engine.look()::find);
  }

  @Override
  public boolean retry(String id) {
    return steer(id, Steering::retry);
  }

  @Override
  public boolean cancel(String id) {
    return steer(id, Steering::cancel);
  }

  @Override
  public boolean delete(String id) {
    return steer(id, Steering::delete);
  }

  private boolean steer(String id, BiFunction<Steering, List<Long>, List<Row>> change) {
    engine.driver.beforeLook();
    return Ids.parse(id)
        .filter(parsed -> !change.apply(new Steering(engine), List.of(parsed)).isEmpty())
        .isPresent();
  }

  @Override
  public void pause(String queue) {
    Pauses.set(engine, queue, true);
  }

  @Override
  public void resume(String queue) {
    Pauses.set(engine, queue, false);
  }
}
