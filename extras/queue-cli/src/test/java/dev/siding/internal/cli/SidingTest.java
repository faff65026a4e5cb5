package dev.siding.internal.cli;

import static dev.siding.internal.cli.Shell.SHOP_CLASSES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.admin.QueueInfo;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Redis;
import dev.siding.internal.cli.Shell.Output;
import dev.siding.internal.cli.Shop.Broken;
import dev.siding.internal.cli.Shop.Mail;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SidingTest {
  private static final Duration MAX_WAIT = Duration.ofSeconds(60);
  private static final JobOptions MAIL = JobOptions.defaults().queue("mail");
  private static final Mail WELCOME = new Mail("ann@example.com", "hunter2");

  @TempDir Path directory;
  private Path file;
  private Shell siding;

  @BeforeEach
  void nameTheStore() {
    file = directory.resolve("jobs.db");
    siding = new Shell("jdbc:sqlite:" + file);
  }

  @Test
  void lookingNeedsNoJobClassesMasksSecretsAndChangesNothing() throws Exception {
    String id;
    try (Queue queue = pusher()) {
      id = queue.push(WELCOME, MAIL).id();
      queue.admin().pause("mail");
    }
    byte[] before = Files.readAllBytes(file);

    assertThat(siding.exits(0, "stats").out()).containsPattern("mail \\(paused\\) +0 +0 +1 ");
    assertThat(siding.exits(0, "why", id).out()).contains("\"mail\" is paused");
    assertThat(siding.exits(0, "list").out())
        .contains(id, "ann@example.com", "***")
        .doesNotContain("hunter2");

    assertThat(file).hasBinaryContent(before);
    assertThat(directory).isDirectoryNotContaining("glob:**-wal");
  }

  @Test
  void aFailureIsShownWithoutItsControlCharacters() throws Exception {
    String id;
    try (Queue queue = Shop.open(siding.url(), 1)) {
      JobHandle job = queue.push(new Broken(Shop.ESCAPES), MAIL.maxAttempts(1));
      assertThat(job.await(MAX_WAIT)).isEqualTo(JobState.DEAD);
      id = job.id();
    }

    Output text = siding.exits(0, "show", id);
    Output json = siding.exits(0, "show", id, "--json");

    assertThat(text.out()).contains("Attempt 1 failed", "No luck with", "Broken.run");
    assertThat(text.out() + json.out()).doesNotContainPattern("[\\p{Cc}&&[^\\n]]");
    assertThat(json.json().at("/errors/0/message").asText()).endsWith(Shop.ESCAPES);
  }

  @Test
  void jobsAreChangedByIdOrByFilter() throws Exception {
    try (Queue queue = pusher()) {
      JobHandle mail = queue.push(WELCOME, MAIL);
      JobHandle other = queue.push(WELCOME, JobOptions.defaults());

      JsonNode cancelled = siding.exits(1, "cancel", mail.id(), other.id(), "7", "--json").json();
      assertThat(cancelled).hasToString("{\"cancelled\":2,\"refused\":[\"7\"]}");

      assertThat(siding.exits(0, "retry", "--state=cancelled", "--queue=mail").out())
          .isEqualTo("1 job retried.");
      assertThat(mail.state()).isEqualTo(JobState.READY);
      assertThat(other.state()).isEqualTo(JobState.CANCELLED);
    }
  }

  @Test
  void deletingManyNeedsAYes() throws Exception {
    try (Queue queue = pusher()) {
      String id = queue.push(WELCOME, MAIL).id();

      assertThat(siding.exits(2, "delete", "--state=ready").err()).contains("--yes");
      assertThat(queue.find(id)).isPresent();

      siding.exits(0, "delete", "--state=ready", "--yes");
      assertThat(queue.find(id)).isEmpty();
    }
  }

  @Test
  void aQueueInRedisIsPausedAndResumed() throws Exception {
    siding = new Shell(Redis.shared().newDatabase());
    try (Queue queue = pusher()) {
      queue.push(WELCOME, MAIL);

      siding.exits(0, "pause", "mail");
      JsonNode mail = siding.exits(0, "stats", "--json").json().at("/queues/0");
      assertThat(mail.at("/paused").asBoolean()).isTrue();
      assertThat(mail.at("/counts/READY").asInt()).isEqualTo(1);

      siding.exits(0, "resume", "mail");
      assertThat(queue.admin().queues()).map(QueueInfo::paused).containsExactly(false);
    }
  }

  @Test
  void onlyMigrateWithCreateMakesAFile() throws Exception {
    assertThat(siding.exits(1, "stats").err()).contains(file.toString());
    siding.exits(1, "work", "-cp", SHOP_CLASSES.toString());
    assertThat(siding.exits(1, "migrate").err()).contains("--create");
    assertThat(siding.exits(0, "migrate", "--print").out()).contains("CREATE TABLE siding_jobs");
    assertThat(directory).isEmptyDirectory();

    siding.exits(0, "migrate", "--create");
    assertThat(file).isNotEmptyFile();
  }

  @Test
  void thePrintedSqlMakesItsTablesInTheSchemaThatIsSet() throws Exception {
    Path config = Files.writeString(directory.resolve("shop.properties"), "siding.schema=Shop");

    assertThat(
            new Shell("jdbc:postgresql://127.0.0.1/shop")
                .exits(0, "migrate", "--print", "--config", config.toString())
                .out())
        .containsSubsequence("SET search_path = \"Shop\";", "CREATE TABLE siding_jobs");
  }

  @Test
  void wrongUsageRepeatsNoPassword() throws Exception {
    assertThat(siding.exits(2, "stats", "redis://:hunter2@localhost").err())
        .contains("siding stats --help")
        .doesNotContain("hunter2");
  }

  @Test
  void checkNamesTheJobsThatABuildWouldStrand() throws Exception {
    String renamed;
    String widened;
    try (Queue queue = pusher()) {
      renamed = queue.push(WELCOME, MAIL).id();
      widened = queue.push(WELCOME, MAIL).id();
      rewrite(renamed, "type = 'shop.OldMail'");
      rewrite(widened, "payload = json_remove(payload, '$.address')");

      assertThat(siding.exits(1, "check", "-cp", SHOP_CLASSES.toString()).out())
          .contains("shop.OldMail: 1 job, such as " + renamed, "siding.aliases")
          .contains("Mail: 1 job, such as " + widened, "address")
          .doesNotContain("hunter2");
      queue.admin().delete(widened);
    }
    Path settings =
        Files.writeString(
            directory.resolve("new.properties"),
            "siding.aliases=shop.OldMail -> " + Mail.class.getName());

    assertThat(siding.exits(0, "check", "-cp=" + SHOP_CLASSES, "--config=" + settings).out())
        .isEqualTo("1 job checked; 0 jobs would be stranded.");
  }

  @Test
  void checkDoesNotQuoteASecretThatNoLongerFitsItsField() throws Exception {
    try (Queue queue = pusher()) {
      rewrite(queue.push(WELCOME, MAIL).id(), "type = '" + Shop.PinMail.class.getName() + "'");
    }

    assertThat(siding.exits(1, "check", "-cp=" + SHOP_CLASSES, "--json").out())
        .contains("secret field token")
        .doesNotContain("hunter2");
  }

  @Test
  void workRunsJobsFromTheGivenClassPathAndLogsNoControlCharacters() throws Exception {
    try (Queue queue = pusher();
        ChildJvm worker = siding.command("work", "-cp=" + SHOP_CLASSES, "--workers=1").start()) {
      JobHandle job = queue.push(WELCOME, MAIL);

      assertThat(worker.awaitLine("Mailed")).isEqualTo("Mailed ann@example.com");
      assertThat(queue.push(new Broken(Shop.ESCAPES), MAIL.maxAttempts(1)).await(MAX_WAIT))
          .isEqualTo(JobState.DEAD);
      worker.signal(ChildJvm.Signal.TERM);
      worker.awaitExit();

      assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
      assertThat(worker.stderr())
          .contains("No luck with", "\n\tat ")
          .doesNotContainPattern("[\\p{Cc}&&[^\\n\\t]]");
    }
  }

  @Test
  void theDashboardIsServedOnlyAtTheAddressThatIsPrinted() throws Exception {
    try (Queue queue = pusher();
        ChildJvm server = siding.command("dashboard", "--port=0").start()) {
      queue.push(WELCOME, JobOptions.defaults().queue("invoices"));
      URI uri = URI.create(server.awaitLine("is at http://127.0.0.1:").replaceFirst(".* ", ""));

      assertThat(
              HttpClient.newHttpClient()
                  .send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                  .body())
          .contains("invoices");
      assertThat(
              HttpClient.newHttpClient()
                  .send(HttpRequest.newBuilder(uri.resolve("/")).build(), BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(403);
    }
  }

  private Queue pusher() {
    return Shop.open(siding.url(), 0);
  }

  /** Makes a job look as if an older build had pushed it. */
  private void rewrite(String id, String change) throws SQLException {
    try (Connection store = DriverManager.getConnection(siding.url());
        Statement statement = store.createStatement()) {
      statement.executeUpdate("UPDATE siding_jobs SET " + change + " WHERE id = " + id);
    }
  }
}
