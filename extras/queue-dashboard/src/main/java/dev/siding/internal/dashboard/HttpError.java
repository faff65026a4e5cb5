package dev.siding.internal.dashboard;

/** Ends a request with an HTTP status and a sentence. */
final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;

  HttpError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }
}
