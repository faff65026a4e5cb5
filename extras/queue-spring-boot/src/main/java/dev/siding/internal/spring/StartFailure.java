package dev.siding.internal.spring;

import dev.siding.QueueException;
import dev.siding.internal.support.Text;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows Siding's own message when it stops the start, which a stack trace would bury. */
final class StartFailure extends AbstractFailureAnalyzer<QueueException> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, QueueException cause) {
    return new FailureAnalysis(
        Text.message(cause), "Start with --debug to see the stack trace.", cause);
  }
}
