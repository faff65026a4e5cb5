package dev.siding.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Redis answered: nothing, a number, text, or a list of replies. */
record Reply(@Nullable Object value) {
  boolean isNil() {
    return value == null;
  }

  boolean isList() {
    return value instanceof List<?>;
  }

  long number() {
    return (Long) requireNonNull(value);
  }

  /** Empty for nothing. */
  String text() {
    return value == null ? "" : new String((byte[]) value, UTF_8);
  }

  List<Reply> list() {
    return Lists.transform((List<?>) requireNonNull(value), Reply::new);
  }

  Reply get(int index) {
    return list().get(index);
  }
}
