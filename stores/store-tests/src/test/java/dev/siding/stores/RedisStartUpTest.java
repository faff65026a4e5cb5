package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Redis;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Which servers Siding accepts, and how it logs in. Every password here ends in "horse". */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisStartUpTest extends StoreFixture {
  private static final String STORE_PASSWORD = "changeit";

  private Redis guarded;

  /** Runs a job at each URL, or says why it cannot. */
  static final class Visitor {
    public static void main(String[] urls) {
      for (String url : urls) {
        try (Queue queue = open(url)) {
          System.out.println(new Parcel("sealed").pushTo(queue).await(MAX_WAIT));
        } catch (QueueException e) {
          System.out.println(e.getMessage());
        }
      }
    }
  }

  @BeforeAll
  void launchAServerWithUsers() {
    guarded =
        Redis.launch(
            "requirepass default-horse",
            "user shop on >shop-horse ~siding:* &siding:* +@all -@dangerous +info",
            "user odd on >a@:/?#%,+horse ~* &* +@all",
            "user deaf on >deaf-horse ~* resetchannels +@all",
            "user blind on >blind-horse ~* &* +@all -info",
            "user stranger on >stranger-horse ~other:* &* +@all");
  }

  @AfterAll
  void stopIt() {
    if (guarded != null) {
      guarded.close();
    }
  }

  private static Queue open(String url, String... more) {
    return Queues.load(Stores.settings(url, more));
  }

  private String urlAs(String login) {
    return guarded.newDatabase().replace("//", "//" + login);
  }

  private static void assertRunsAJob(String url, String... more) {
    try (Queue queue = open(url, more)) {
      assertSucceedsAtFirstAttempt(new Parcel("first").pushTo(queue));
    }
  }

  private static String refusal(String url, String... more) {
    Throwable thrown = catchThrowable(() -> open(url, more).close());
    assertThat(thrown).isInstanceOf(QueueException.class);
    assertThat(Throwables.getStackTraceAsString(thrown)).doesNotContain("horse");
    return thrown.getMessage();
  }

  @ParameterizedTest
  @CsvSource({
    ":default-horse@, siding.workers=1",
    "'', siding.password=default-horse",
    "shop:shop-horse@, siding.workers=1",
    "shop@, siding.password=shop-horse",
    ":shop-horse@, siding.user=shop",
    "'odd:a%40%3A%2F%3F%23%25,+horse@', siding.workers=1"
  })
  void theLoginComesFromTheUrlOrFromSettings(String login, String setting) {
    assertRunsAJob(urlAs(login), setting);
  }

  @ParameterizedTest
  @CsvSource({
    "'', siding.workers=1, NOAUTH",
    "shop:wrong-horse@, siding.workers=1, WRONGPASS",
    "'', siding.password=wrong-horse, WRONGPASS",
    ":default-horse@, siding.password=other-horse, Keep one of the two",
    "default-horse@, siding.workers=1, must look like",
    "odd:a@:/?#%horse@, siding.workers=1, must look like",
    "blind:blind-horse@, siding.workers=1, 'info'",
    "stranger:stranger-horse@, siding.workers=1, NOPERM"
  })
  void aLoginThatCannotWorkIsRefusedAndNeverShown(String login, String setting, String why) {
    assertThat(refusal(urlAs(login), setting)).contains(why);
  }

  @Test
  void aServerThatRepeatsTheLoginInItsErrorDoesNotExposeIt() {
    try (Redis redis = Redis.launch("rename-command HELLO \"\"", "rename-command AUTH \"\"")) {
      assertThat(refusal(redis.url().replace("//", "//:a%40horse@"))).contains("unknown command");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/jobs", "/1?password=a-horse", "99999"})
  void aMalformedUrlIsRefusedWithTheRightForm(String ending) {
    assertThat(refusal(guarded.url() + ending)).contains("siding.url", "must look like");
  }

  @Test
  void aUserWithoutTheChannelFindsOthersJobsByPolling() {
    String url = urlAs("deaf:deaf-horse@");
    try (Queue worker = open(url);
        Queue pusher = open(url, "siding.workers=0")) {
      assertSucceedsAtFirstAttempt(new Parcel("own").pushTo(worker));
      assertSucceedsAtFirstAttempt(new Parcel("another's").pushTo(pusher));
    }
  }

  @Test
  void databasesAndPrefixesKeepApplicationsApart() {
    String url = Redis.shared().newDatabase();
    try (Queue shop = open(url, "siding.workers=0", "siding.redis-prefix=shop:");
        Queue unprefixed = open(url, "siding.workers=0");
        Queue elsewhere =
            open(Redis.shared().newDatabase(), "siding.workers=0", "siding.redis-prefix=shop:");
        Jedis client = new Jedis(URI.create(url))) {
      shop.push(new Parcel("the shop's"));

      assertThat(List.of(shop, unprefixed, elsewhere))
          .extracting(queue -> queue.admin().count(JobState.READY))
          .containsExactly(1L, 0L, 0L);
      assertThat(client.zcard("shop:line:2:default")).isOne();
      assertThat(client.keys("*")).allMatch(key -> key.matches("shop:.*|siding:format"));
    }
  }

  @Test
  void aClusterIsRefusedByName() throws IOException {
    try (Redis node = Redis.launch("cluster-enabled yes", "cluster-port " + freePort())) {
      assertThat(refusal(node.url())).contains("Redis Cluster, which is not supported");
      assertThat(refusal(node.url().replace("redis:", "redis-cluster:"))).contains("Redis Cluster");
      assertThat(refusal(node.url() + ",127.0.0.1:" + node.port())).contains("Redis Cluster");
    }
  }

  @Test
  void aSentinelIsRefusedByName() throws IOException {
    String url = "redis://127.0.0.1:" + freePort();
    Path config =
        Files.write(
            directory.resolve("sentinel.conf"),
            List.of("bind 127.0.0.1", "port " + URI.create(url).getPort()));
    Process sentinel =
        new ProcessBuilder(serverProgram(), config.toString(), "--sentinel")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      patiently()
          .untilAsserted(
              () -> assertThat(refusal(url)).contains("Redis Sentinel, which is not supported"));
      assertThat(refusal(url.replace("redis:", "redis+sentinel:"))).contains("Redis Sentinel");
    } finally {
      sentinel.destroyForcibly().onExit().join();
    }
  }

  private static String serverProgram() {
    try (Jedis client = new Jedis(URI.create(Redis.shared().url()))) {
      return client.info("server").replaceFirst("(?s).*executable:([^\r]*).*", "$1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "maxmemory-policy allkeys-lru, maxmemory-policy is allkeys-lru (set it to noeviction)",
    "appendonly no, set appendonly to yes"
  })
  void aServerThatCanLoseJobsIsRefusedUnlessLossIsAllowed(String setting, String advice) {
    try (Redis redis = Redis.launch(setting, "rename-command CONFIG \"\"")) {
      assertThat(refusal(redis.url())).contains(advice, "siding.redis-allow-loss=true");
      assertRunsAJob(redis.url(), "siding.redis-allow-loss=true");
    }
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() {
    String url = Redis.shared().newDatabase();
    try (Jedis client = new Jedis(URI.create(url))) {
      client.hset("siding:format", "version", "999");

      assertThat(refusal(url)).contains("format 999", "Upgrade Siding");
      assertThat(client.hvals("siding:format")).containsExactly("999");
    }
  }

  @Test
  void tlsNeedsATrustedCertificateThatNamesTheHost() throws Exception {
    Path keyStore = makeCertificate();
    int port = freePort();
    String url = "rediss://127.0.0.1:" + port;
    Redis redis =
        Redis.launch(
            "tls-port " + port,
            "tls-auth-clients no",
            "tls-cert-file " + directory.resolve("server.pem"),
            "tls-key-file " + directory.resolve("server.pem"));
    try (redis;
        ChildJvm trusting =
            ChildJvm.of(Visitor.class)
                .property("javax.net.ssl.trustStore", keyStore.toString())
                .property("javax.net.ssl.trustStorePassword", STORE_PASSWORD)
                .args(url, url.replace("127.0.0.1", "localhost"))
                .start()) {
      assertThat(refusal(url)).contains("certification path");
      assertThat(trusting.awaitExit()).isZero();
      assertThat(String.join("\n", trusting.stdout())).contains("SUCCEEDED", "matching localhost");
    }
  }

  /** Writes server.pem for 127.0.0.1, and returns the key store that it came from. */
  private Path makeCertificate() throws Exception {
    Path file = directory.resolve("server.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-alias",
                "redis",
                "-keyalg",
                "EC",
                "-dname",
                "CN=redis",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                STORE_PASSWORD)
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    KeyStore keys = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
    Path pem =
        Files.writeString(
            directory.resolve("server.pem"),
            pem("CERTIFICATE", keys.getCertificate("redis").getEncoded())
                + pem(
                    "PRIVATE KEY",
                    keys.getKey("redis", STORE_PASSWORD.toCharArray()).getEncoded()));
    // The server may run as another user.
    for (Path path : List.of(directory, pem)) {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    return file;
  }

  private static String pem(String kind, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
