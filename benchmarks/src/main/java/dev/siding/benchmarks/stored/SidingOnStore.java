package dev.siding.benchmarks.stored;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import java.util.Properties;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Siding at its defaults, apart from the number of workers. */
abstract class SidingOnStore implements Contender {
  record NoOp(String payload) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }
  }

  static final Job PLAIN = new NoOp(Sizes.PAYLOAD);

  final Queue pusher;
  private final String url;
  private @Nullable Queue worker;
  private Job job = PLAIN;

  SidingOnStore(String url) {
    this.url = url;
    pusher = load(0);
  }

  /** Siding on the store of this URL, with the job that it is to push. */
  static SidingOnStore open(String url, Job job) {
    SidingOnStore siding = url.startsWith("redis:") ? new SidingOnRedis(url) : new Siding(url);
    siding.job = job;
    return siding;
  }

  private Queue load(int workers) {
    return Queues.load(settings(url, workers));
  }

  static Properties settings(String url, int workers) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    settings.setProperty("siding.workers", Integer.toString(workers));
    return settings;
  }

  /** The job at this index in a list. */
  Job job(int index) {
    return job;
  }

  @Override
  public void push() {
    pusher.push(job(0));
  }

  @Override
  public void push(String payload) {
    pusher.push(new NoOp(payload));
  }

  @Override
  public void pushAll(int jobs) {
    pusher.pushAll(IntStream.range(0, jobs).mapToObj(this::job).toList());
  }

  @Override
  public void work() {
    if (worker == null) {
      worker = load(Sizes.WORKERS);
    } else {
      worker.admin().resume(JobOptions.DEFAULT_QUEUE);
    }
  }

  @Override
  public void pause() {
    requireNonNull(worker).admin().pause(JobOptions.DEFAULT_QUEUE);
  }

  final void stopWorkers() {
    if (worker != null) {
      worker.close();
      worker = null;
    }
  }

  @Override
  public void close() {
    stopWorkers();
    pusher.close();
  }
}
