package dev.siding.benchmarks.stored;

import dev.siding.JobState;

/** Siding on Redis, where a count is cheap enough to watch a drain by. */
final class SidingOnRedis extends SidingOnStore {
  SidingOnRedis(String url) {
    super(url);
  }

  @Override
  public boolean hasUnfinished() {
    return pusher.admin().count(JobState.READY) > 0 || pusher.admin().count(JobState.RUNNING) > 0;
  }
}
