package dev.siding.stores;

import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.Proxy;
import dev.siding.fixtures.Redis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** A Redis that fills up, restarts, or is lost in the middle of a push. */
class RedisFailureTest extends StoreFixture {
  /** Enough jobs for several staged pieces, and too many for one MULTI. */
  private static final int LARGE = 8500;

  /** What the script answers to a commit, and to a staged piece. */
  private static final String DONE = "done";

  private static final String THREE_PIECES_LEFT = ":3\r\n";
  private static final String IMPATIENT = "siding.push-timeout=300ms";

  private static Queue pusher(String url, String... more) {
    var settings = Stores.settings(url, more);
    settings.setProperty("siding.workers", "0");
    return Queues.load(settings);
  }

  private static Queue worker(String url, String... more) {
    return Queues.load(Stores.settings(url, more));
  }

  private static void awaitCount(Queue queue, JobState state, long count) {
    patiently().untilAsserted(() -> assertThat(queue.admin().count(state)).isEqualTo(count));
  }

  private static void assertOutOfMemory(Queue queue, List<Parcel> jobs) {
    assertThatThrownBy(() -> queue.pushAll(jobs))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("stored nothing", "out of memory", "maxmemory");
  }

  @Test
  void aFullServerRefusesPushesWhileWorkersDrainIt() {
    try (Redis redis = Redis.launch();
        Jedis client = new Jedis(URI.create(redis.url()));
        Queue pusher = pusher(redis.url())) {
      pusher.pushAll(Parcel.many(500));
      client.configSet("maxmemory", "1");

      assertOutOfMemory(pusher, Parcel.many(1));
      assertOutOfMemory(pusher, Parcel.many(LARGE));
      try (Queue worker = worker(redis.url())) {
        awaitCount(worker, SUCCEEDED, 500);
        client.configSet("maxmemory", "0");
        assertSucceedsAtFirstAttempt(new Parcel("after").pushTo(pusher));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"noeviction", "volatile-lru"})
  void aPushAllThatOutgrowsTheServerLeavesNothingBehind(String policy) {
    try (Redis redis = Redis.launch("maxmemory 8mb", "maxmemory-policy " + policy);
        Queue pusher = pusher(redis.url(), IMPATIENT)) {
      assertOutOfMemory(pusher, Collections.nCopies(100, new Parcel("x".repeat(100_000))));

      patiently().ignoreException(PushException.class).until(() -> pushes(pusher));
      assertThat(pusher.admin().count(READY)).isOne();
    }
  }

  private static boolean pushes(Queue queue) {
    return new Parcel("small").pushTo(queue).state() == READY;
  }

  @Test
  void historyGivesWayOnAFullServer() {
    try (Redis redis = Redis.launch();
        Jedis client = new Jedis(URI.create(redis.url()))) {
      try (Queue worker = worker(redis.url())) {
        assertSucceedsAtFirstAttempt(new Parcel("old").pushTo(worker));
      }
      client.configSet("maxmemory", "1");

      // A worker prunes as it starts, and then only every 30 s.
      patiently()
          .untilAsserted(
              () -> {
                try (Queue worker = worker(redis.url(), "siding.push-timeout=10ms")) {
                  assertThat(worker.admin().count(SUCCEEDED)).isZero();
                }
              });
    }
  }

  @Test
  void jobsAndClientsOutliveACrashThatEmptiesTheScriptCache() {
    try (Redis redis = Redis.launch("appendfsync always");
        Queue pusher = pusher(redis.url(), "siding.push-timeout=60s");
        Queue worker = worker(redis.url())) {
      worker.admin().pause("default");
      JobHandle before = new Parcel("before").pushTo(worker);
      new Parcel("also before").pushTo(pusher);

      redis.crash();
      redis.start();
      JobHandle after = new Parcel("after").pushTo(pusher);
      pusher.admin().resume("default");

      awaitCount(pusher, SUCCEEDED, 3);
      assertSucceedsAtFirstAttempt(pusher.find(before.id()).orElseThrow());
      assertSucceedsAtFirstAttempt(after);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, LARGE})
  void aPushWhoseReplyIsLostIsStoredOnce(int jobs) throws IOException {
    try (Proxy network = new Proxy(Redis.shared().port());
        Queue pusher = pusher(network.route(Redis.shared().newDatabase()))) {
      network.dropReply(DONE);

      pusher.pushAll(Parcel.many(jobs));

      assertThat(network.droppedReplies()).isOne();
      assertThat(pusher.admin().count(READY)).isEqualTo(jobs);
    }
  }

  @Test
  void aListWhoseReplyIsLostIsStoredOnceThoughWorkersHaveRunIt() throws IOException {
    String url = Redis.shared().newDatabase();
    try (Proxy network = new Proxy(Redis.shared().port());
        Queue pusher = pusher(network.route(url));
        Queue worker = worker(url)) {
      // What HSET answers inside the reply to EXEC.
      network.dropReply(":500\r\n", () -> awaitCount(worker, SUCCEEDED, 500));

      pusher.pushAll(Parcel.many(500));

      assertThat(network.droppedReplies()).isOne();
      assertThat(worker.admin().count(READY)).isZero();
      assertThat(worker.admin().count(SUCCEEDED)).isEqualTo(500);
    }
  }

  @Test
  void aLargePushCutOffWhileItIsStagedStoresNothing() throws IOException {
    String url = Redis.shared().newDatabase();
    try (Proxy network = new Proxy(Redis.shared().port());
        Queue pusher = pusher(network.route(url), IMPATIENT);
        Queue other = pusher(url)) {
      cutOffAt(network, DONE);

      assertThatThrownBy(() -> pusher.pushAll(Parcel.many(LARGE)))
          .hasMessageContaining("stored nothing");

      other.push(new Parcel("another's"));
      assertThat(other.admin().count(READY)).isOne();
    }
  }

  @Test
  void aLargePushCutOffAfterItIsPublishedIsCompletedByAnotherProcess() throws IOException {
    String url = Redis.shared().newDatabase();
    try (Proxy network = new Proxy(Redis.shared().port());
        Queue pusher = pusher(network.route(url), IMPATIENT);
        Jedis client = new Jedis(URI.create(url))) {
      cutOffAt(network, THREE_PIECES_LEFT);

      pusher.pushAll(Parcel.many(LARGE));

      assertThat(client.hlen("siding:jobs")).isStrictlyBetween(0L, (long) LARGE);
      try (Queue worker = worker(url)) {
        awaitCount(worker, SUCCEEDED, LARGE);
      }
    }
  }

  private static void cutOffAt(Proxy network, String reply) {
    network.dropReply(
        reply,
        () -> {
          try {
            network.close();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
