package dev.siding.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** What is logged, and written to standard error, during a test. */
final class Output extends AppenderBase<ILoggingEvent>
    implements BeforeEachCallback, AfterEachCallback {
  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private final PrintStream realStderr = System.err;

  List<ILoggingEvent> errors() {
    return events.stream().filter(event -> event.getLevel().equals(Level.ERROR)).toList();
  }

  List<String> lines() {
    return events.stream().map(ILoggingEvent::getFormattedMessage).toList();
  }

  String onlyError() {
    assertThat(errors()).hasSize(1);
    return errors().get(0).getFormattedMessage();
  }

  String stderr() {
    return stderr.toString(UTF_8);
  }

  @Override
  protected void append(ILoggingEvent event) {
    events.add(event);
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    start();
    root.addAppender(this);
    System.setErr(new PrintStream(stderr, true, UTF_8));
  }

  @Override
  public void afterEach(ExtensionContext test) {
    System.setErr(realStderr);
    root.detachAppender(this);
  }
}
