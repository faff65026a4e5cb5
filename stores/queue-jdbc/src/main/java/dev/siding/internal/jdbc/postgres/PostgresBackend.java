package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.JdbcBackend;
import dev.siding.internal.jdbc.connection.DatabaseType;
import dev.siding.spi.Settings;

/** {@code siding.backend=postgres}. */
public final class PostgresBackend extends JdbcBackend {
  static final DatabaseType TYPE =
      new DatabaseType(
          "postgres",
          "PostgreSQL",
          "jdbc:postgresql:",
          "org.postgresql.Driver",
          "org.postgresql.PGConnection",
          "org.postgresql:postgresql");

  public PostgresBackend() {
    super(TYPE);
  }

  @Override
  protected Dialect dialect(Settings settings) {
    return new PostgresDialect(settings);
  }

  @Override
  protected String migrationPreamble(Settings settings) {
    return SchemaName.named(settings).map(SchemaName::preamble).orElse("");
  }
}
