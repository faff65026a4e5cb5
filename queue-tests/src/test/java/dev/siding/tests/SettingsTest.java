package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a file is typed or saved, it gives what was meant or stops start-up. */
class SettingsTest {
  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  @TempDir Path directory;

  private Queue load(String text, Charset charset) throws IOException {
    return fixture.own(
        Queues.load(Files.writeString(directory.resolve("app.properties"), text, charset)));
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertRefused(String text) {
    return assertThatThrownBy(() -> load(text, UTF_8))
        .isInstanceOf(QueueException.class)
        .hasMessageContaining("app.properties");
  }

  private static boolean isInline(Queue queue) {
    return result(queue.submit(Thread::currentThread)).equals(Thread.currentThread());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "siding.backend=inline",
        "\uFEFFsiding.backend=inline\n",
        "\uFEFF# saved by Notepad\r\nsiding.backend=inline\r\n",
        "siding.workers=1\rsiding.backend=inline\r",
        "siding.workers=1\n\uFEFFsiding.backend=inline",
        "Siding.BACKEND=Inline",
        "  siding.backend  =  inline  \t\n\n",
        "siding.backend=\u00A0inline\u00A0",
        "siding.backend=inline\u200B",
        "siding.backend: inline",
        "siding.backend inline",
        "siding.backend=in\\\n    line",
        "# in C:\\apps\\\nsiding.backend=inline",
        "! siding.backend=threaded\nsiding.backend=inline",
        "siding.password=a\\\\\nsiding.backend=inline",
      })
  void theBackendIsTheOneThatWasMeant(String text) throws IOException {
    assertThat(isInline(load(text, UTF_8))).isTrue();
  }

  @Test
  void startUpLogsOneLineWithTheBackendWhatChoseItAndWhetherJobsSurvive() throws IOException {
    load("\nsiding.backend=inline", UTF_8);
    assertThat(output.lines())
        .singleElement()
        .asString()
        .contains("inline backend", "app.properties (line 2)", "do not survive a restart");
  }

  @Test
  void withNothingSetTheBackendIsThreaded() throws IOException {
    assertThat(isInline(load("", UTF_8))).isFalse();
    assertThat(output.lines()).singleElement().asString().contains("threaded backend", "default");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          siding.wrokers=4                       | Did you mean siding.workers?
          siding.shutdown_timeout=5s             | Did you mean siding.shutdown-timeout?
          siding.shutdownTimeout=5s              | Did you mean siding.shutdown-timeout?
          sidng.backend=inline                   | Did you mean siding.backend?
          backend=inline                         | Did you mean siding.backend?
          siding.favourite-colour=red            | The settings are siding.backend
          siding.config=other.properties         | system property
          siding.backend=inlne                   | Did you mean inline?
          siding.backend=                        | is empty
          siding.backend="inline"                | quotes
          siding.backend=inline # for tests      | comment
          siding.backend=com.example.Missing     | names no class
          siding.backend=java.lang.String        | does not implement dev.siding.Queue
          siding.backend=dev.siding.Queue        | constructor
          siding.error-handler=java.lang.String  | does not implement dev.siding.ErrorHandler
          siding.url=ftp://localhost/jobs        | dev.siding:queue-jdbc
          siding.workers=many                    | whole number
          siding.workers=-1                      | whole number
          siding.workers=2.5                     | whole number
          siding.workers=4294967297              | whole number
          siding.workers=0                       | nothing would run
          siding.capacity=0                      | from 1
          siding.capacity=1,000                  | whole number
          siding.shutdown-hook=yes               | true or false
          siding.push-timeout=25                 | 500ms, 25s, 5m, 2h, 7d or PT25S
          siding.push-timeout=1.5s               | with its unit
          siding.push-timeout=-5s                | duration
          siding.push-timeout=-PT5S              | from 0s
          siding.push-timeout=999999999999d      | from 0s
          """)
  void aMistakeStopsStartUpNamingTheFileTheKeyAndTheFix(String line, String fix) {
    assertRefused("# settings\n" + line)
        .hasMessageContainingAll(line.substring(0, line.indexOf('=')), "(line 2)", fix);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"siding.backend=threaded", "siding.backend=inline", "SIDING.Backend = threaded"})
  void aKeyGivenTwiceIsRefusedWithBothLines(String again) {
    assertRefused("siding.backend=inline\n\n" + again)
        .hasMessageContainingAll("siding.backend", "twice", "(line 1)", "(line 3)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "siding.url=jdbc:sqlite:C:\\temp\\new.db",
        "siding.url=jdbc:sqlite:C:\\users\\jobs.db",
        "siding.backend=inline\\"
      })
  void aBackslashThatWouldBeLostIsRefused(String line) {
    assertRefused(line).hasMessageContainingAll("backslash", "(line 1)", "twice");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[siding]\nbackend=inline",
        "siding:\n  backend: inline",
        "export SIDING_BACKEND=inline",
        "siding.user=app siding.backend=inline",
        "siding.user=app\\\nsiding.backend=inline"
      })
  void anotherFormatOrTwoSettingsOnALineAreRefused(String text) {
    assertRefused(text).hasMessageContaining("(line 1)");
  }

  @Test
  void aFileInAnotherEncodingIsRefused() {
    for (Charset charset : List.of(UTF_16, UTF_16LE, ISO_8859_1)) {
      assertThatThrownBy(() -> load("siding.backend=inline\nsiding.user=ren\u00E9e", charset))
          .hasMessageContainingAll("app.properties", "Save it as UTF-8");
    }
  }

  @Test
  void aFileThatIsNotThereIsRefused() {
    Path missing = directory.resolve("missing.properties");
    assertThatThrownBy(() -> Queues.load(missing))
        .isInstanceOf(QueueException.class)
        .hasMessageContaining(missing.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"500ms", "25s", "5m", "2h", "7d", "PT25S", "25 s", "25S"})
  void aDurationIsReadWithItsUnit(String duration) throws IOException {
    assertThat(isInline(load("siding.shutdown-timeout=" + duration, UTF_8))).isFalse();
  }

  /** The longest duration allowed shows how long each unit is, with no waiting. */
  @ParameterizedTest
  @CsvSource({"36500, d", "876000, h", "52560000, m", "3153600000, s"})
  void aHundredYearsIsTheLimitInEveryUnit(long most, String unit) throws IOException {
    load("siding.push-timeout=" + most + unit, UTF_8);
    assertRefused("siding.push-timeout=" + (most + 1) + unit).hasMessageContaining("to 36500d");
  }

  @ParameterizedTest
  @CsvSource({
    "siding.backend=sqlite, queue-jdbc",
    "siding.backend=postgres, queue-jdbc",
    "siding.backend=redis, queue-redis",
    "siding.url=jdbc:sqlite:jobs.db, queue-jdbc",
    "siding.url=jdbc:postgresql://localhost/jobs, queue-jdbc",
    "siding.url=redis://localhost, queue-redis"
  })
  void aStoreWhoseModuleIsMissingNamesTheDependencyAndNeverFallsBackToMemory(
      String line, String module) {
    assertRefused(line)
        .hasMessageContainingAll(line.substring(0, line.indexOf('=')), "dev.siding:" + module);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "siding.pasword=hunter2",
        "siding.password=hunter2\nsiding.password=hunter2",
        "siding.password=hunter2\\x",
        "siding.password=first half\nhunter2",
        "siding.password-hunter2",
        "siding.password\u00A0hunter2",
        "siding.workers=4\\\nsiding.password=hunter2",
        "siding.workers=4\\\nsiding.password: hunter2",
        "siding.workers=4 siding.password=hunter2",
        "siding.url=redis://app:hunter2@localhost",
        "siding.url=mysql://app:hunter2@localhost",
        "siding.url=\"jdbc:postgresql://localhost/jobs?password=hunter2\"",
        "siding.backend=redis://app:hunter2@localhost",
        "siding.backend=jdbc:postgresql://db.example.com/jobs?password=hunter2",
      })
  void aPasswordAppearsInNoMessage(String text) {
    assertRefused(text)
        .satisfies(
            error ->
                assertThat(
                        Throwables.getStackTraceAsString(error) + output.lines() + output.stderr())
                    .doesNotContain("hunter2"));
  }

  @Test
  void givenPropertiesMayHoldOtherKeysDefaultsAndValuesThatAreNotStrings() {
    Properties defaults = new Properties();
    defaults.setProperty("siding.backend", "inline");
    Properties properties = new Properties(defaults);
    properties.setProperty("server.port", "8080");
    assertThat(isInline(fixture.own(Queues.load(properties)))).isTrue();
    properties.put("siding.workers", -4);
    assertThatThrownBy(() -> Queues.load(properties))
        .hasMessageContainingAll("siding.workers", "-4");
  }
}
