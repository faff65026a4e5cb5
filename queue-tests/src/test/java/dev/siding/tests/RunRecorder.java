package dev.siding.tests;

import static dev.siding.tests.Waiting.until;

import dev.siding.Job;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Makes numbered jobs, and notes the order in which they run. */
final class RunRecorder {
  private final List<Integer> ran = Collections.synchronizedList(new ArrayList<>());

  Job job(int number) {
    return () -> ran.add(number);
  }

  /** Jobs numbered from 0. */
  List<Job> jobs(int count) {
    return upTo(count).stream().map(this::job).toList();
  }

  List<Integer> ran() {
    return List.copyOf(ran);
  }

  void awaitRuns(int count) {
    until(() -> ran.size() >= count);
  }

  static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}
