package dev.siding.internal.spring;

import org.springframework.util.ClassUtils;

/** What the starter uses only if the application has it. */
enum OptionalDependency {
  SPRING_JDBC("org.springframework.jdbc.datasource.ConnectionHolder"),
  SPRING_ORM("org.springframework.orm.jpa.EntityManagerHolder"),
  HIBERNATE("org.hibernate.Transaction"),
  POSTGRES("org.postgresql.core.BaseConnection"),
  SQLITE("org.sqlite.SQLiteConnection");

  final boolean isPresent;

  OptionalDependency(String type) {
    isPresent = ClassUtils.isPresent(type, OptionalDependency.class.getClassLoader());
  }
}
