package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Gathering;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** How jobs that need a row get into the threaded backend's store. */
final class Entrance implements Gathering.Doorway {
  private final Desk desk;
  private final Crews crews;
  private final Room room;

  Entrance(Desk desk, Crews crews, Room room) {
    this.desk = desk;
    this.crews = crews;
    this.room = room;
  }

  /** Stores jobs that have the same options. */
  void push(List<Job> jobs, JobOptions options) {
    List<Draft> drafts = new ArrayList<>(jobs.size());
    long id = room.enter(jobs.size());
    for (Job job : jobs) {
      drafts.add(new Draft(id++, desk.engine.encode(job, options)));
    }
    write(drafts);
  }

  /** A draft has a place in the room, which {@link #write} or {@link #discard} must account for. */
  @Override
  public Draft draft(Job job, JobOptions options) {
    return new Draft(room.enter(1), desk.engine.encode(job, options));
  }

  @Override
  public void write(List<Draft> drafts) {
    write(drafts, desk.engine::push);
  }

  void write(List<Draft> drafts, Consumer<List<Draft>> writer) {
    check(drafts);
    desk.seat(drafts, writer);
  }

  /** Discards the drafts if it refuses one. */
  void check(List<Draft> drafts) {
    for (Draft draft : drafts) {
      String queue = draft.spec().options.queue();
      if (draft.isJob() && crews.crewOf(queue) == Crews.NONE) {
        discard(drafts.size());
        throw new PushException(
            "No worker serves the queue \""
                + queue
                + "\", and the threaded backend has no other process that could. Change"
                + " siding.queues or siding.workers.");
      }
    }
  }

  @Override
  public void discard(int drafts) {
    room.leave(drafts);
  }
}
