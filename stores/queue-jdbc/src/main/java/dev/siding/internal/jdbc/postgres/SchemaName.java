package dev.siding.internal.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The schema that holds the tables. It is chosen once and written into every statement, so that no
 * connection's search path can lead to another application's tables.
 */
record SchemaName(String name) {
  private static final int LONGEST_NAME = 63;

  private static final Pattern TABLE = Pattern.compile("(?<![\\w'\".])siding_[a-z]+\\b");

  /** The first entry of a search path other than $user, with or without quotes. */
  private static final Pattern FIRST_NAMED =
      Pattern.compile("\\s*(?:\"?\\$user\"?\\s*,\\s*)?(?:\"((?:[^\"]|\"\")*)\"|([^,\\s]*))");

  private static final String SEARCH_PATH =
      """
      SELECT current_setting('search_path') AS path, current_schema() AS first, current_user AS role, (
        SELECT nspname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE relname = 'siding_format' AND nspname = ANY (current_schemas(false))
        ORDER BY array_position(current_schemas(false), nspname) LIMIT 1
      ) AS with_tables
      """;

  /** The one that the settings name, or else the connection's own if that leaves no doubt. */
  static SchemaName choose(Session session, Settings settings) throws SQLException {
    Optional<SchemaName> named = named(settings);
    return named.isPresent()
        ? named.get()
        : session.queryOne(SEARCH_PATH, row -> firstOnPath(row, settings));
  }

  static Optional<SchemaName> named(Settings settings) {
    Optional<String> given = settings.find(Setting.SCHEMA);
    // The server would cut a longer name short, and two could then be one.
    if (given.isPresent()
        && (given.get().getBytes(UTF_8).length > LONGEST_NAME
            || CharMatcher.javaIsoControl().matchesAnyOf(given.get()))) {
      throw settings.invalid(
          Setting.SCHEMA, "must have at most " + LONGEST_NAME + " bytes, and no control character");
    }
    return given.map(SchemaName::new);
  }

  private static SchemaName firstOnPath(ResultSet row, Settings settings) throws SQLException {
    String path = row.getString("path");
    String first = Strings.nullToEmpty(row.getString("first"));
    String withTables = row.getString("with_tables");
    if (first.isEmpty() || !(first.equals(row.getString("role")) || leads(first, path))) {
      throw settings.invalid(
          Setting.SCHEMA,
          "is needed, since the search path ("
              + Text.printable(path)
              + ") starts with no schema that exists and that this user may use. Set it to the"
              + " schema for this application's jobs");
    }
    if (withTables != null && !withTables.equals(first)) {
      throw settings.invalid(
          Setting.SCHEMA,
          """
          is needed, since the search path starts with the schema %1$s, but there are Siding \
          tables in %2$s. If they are this application's, set it to %2$s. For tables of its own, \
          set it to %1$s\
          """
              .formatted(Text.printable(first), Text.printable(withTables)));
    }
    return new SchemaName(first);
  }

  private static boolean leads(String schema, String path) {
    Matcher entry = FIRST_NAMED.matcher(path);
    return entry.lookingAt()
        && schema.equals(
            entry.group(1) != null
                ? entry.group(1).replace("\"\"", "\"")
                : Ascii.toLowerCase(entry.group(2)));
  }

  String quoted() {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Goes before the scripts that make the tables, which name no schema. */
  String preamble() {
    return "CREATE SCHEMA IF NOT EXISTS %1$s;\nSET search_path = %1$s;\n\n".formatted(quoted());
  }

  String qualify(String sql) {
    return TABLE.matcher(sql).replaceAll(Matcher.quoteReplacement(quoted()) + ".$0");
  }

  /** Notifications reach a whole database, so each schema has a channel of its own. */
  String channel() {
    return name.equals("public") ? "siding" : "siding_" + Integer.toHexString(name.hashCode());
  }
}
