package dev.siding.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.siding.QueueException;
import dev.siding.internal.support.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;

/**
 * Reads a properties file a line at a time, since {@link Properties} alone hides repeated keys and
 * drops stray backslashes.
 */
final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final CharMatcher BLANK =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\uFEFF\u200B"));
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\:=#! ]|u\\p{XDigit}{4})");

  record Line(String key, String value, String where) {}

  private SettingsFile() {}

  /** Without the spaces, visible or not, and the byte-order mark that editors leave. */
  static String trim(String text) {
    return BLANK.trimFrom(text);
  }

  static List<Line> read(Path file) {
    String name = Text.printable(file.toString());
    if (!Files.isRegularFile(file)) {
      throw new QueueException(
          "There is no settings file at " + Text.printable(file.toAbsolutePath().toString()) + ".");
    }
    return read(() -> Files.newInputStream(file), name);
  }

  static List<Line> read(URL resource, String name) {
    return read(resource::openStream, name);
  }

  private interface Source {
    InputStream open() throws IOException;
  }

  private static List<Line> read(Source source, String name) {
    try (InputStream in = source.open()) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new QueueException(name + " is over 1MiB, too large for a settings file.");
      }
      return parse(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString(), name);
    } catch (CharacterCodingException e) {
      throw new QueueException(name + " is not UTF-8 text. Save it as UTF-8.", e);
    } catch (IOException e) {
      throw new QueueException(name + " cannot be read: " + e, e);
    }
  }

  private static List<Line> parse(String text, String name) throws IOException {
    if (text.indexOf('\0') >= 0) {
      throw new CharacterCodingException();
    }
    List<Line> lines = new ArrayList<>();
    List<String> raw = text.lines().map(SettingsFile::trim).toList();
    int next = 0;
    while (next < raw.size()) {
      String where = name + " (line " + (next + 1) + ")";
      String line = raw.get(next++);
      if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
        continue;
      }
      while (unescaped(line).endsWith("\\") && next < raw.size()) {
        line = line.substring(0, line.length() - 1) + raw.get(next++);
      }
      if (unescaped(line).contains("\\")) {
        throw new QueueException(
            "A backslash in "
                + where
                + " would be lost. Write it twice (\\\\), or use / in a path.");
      }
      Properties one = new Properties();
      one.load(new StringReader(line));
      one.forEach((key, value) -> lines.add(new Line((String) key, (String) value, where)));
    }
    return lines;
  }

  private static String unescaped(String line) {
    return ESCAPE.matcher(line).replaceAll("_");
  }
}
