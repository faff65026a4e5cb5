package dev.siding.examples;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.base.Strings;
import dev.siding.Job;
import dev.siding.JobOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Appends one record to a file. It knows the offset at which the record belongs, so a repeat writes
 * the same bytes over the first try, whole or torn.
 */
record Append(String file, long offset, String line) implements Job {
  static final int LINE_LENGTH = 32;

  /** A file's record of this number, counting from 0. */
  static Append of(Path file, int number) {
    String text = file.getFileName() + " record " + number;
    return new Append(
        file.toString(),
        (long) number * LINE_LENGTH,
        Strings.padEnd(text, LINE_LENGTH - 1, ' ') + "\n");
  }

  @Override
  public JobOptions options() {
    return JobOptions.defaults().ordered(file);
  }

  @Override
  public void run() throws IOException {
    try (FileChannel channel = FileChannel.open(Path.of(file), CREATE, WRITE)) {
      // Never past the end: a record that came out of order must spoil the file, not leave a gap
      // that is filled later.
      channel.position(Math.min(offset, channel.size()));
      ByteBuffer bytes = US_ASCII.encode(line);
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    }
  }
}
