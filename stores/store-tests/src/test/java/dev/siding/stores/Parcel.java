package dev.siding.stores;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import java.util.List;
import java.util.stream.IntStream;

/** A job that only has to be stored, and succeeds. */
record Parcel(String label) implements Job {
  @Override
  public void run() {}

  static List<Parcel> many(int count) {
    return IntStream.range(0, count).mapToObj(number -> new Parcel("parcel " + number)).toList();
  }

  JobHandle pushTo(Queue queue) {
    return queue.push(this, JobOptions.defaults());
  }
}
