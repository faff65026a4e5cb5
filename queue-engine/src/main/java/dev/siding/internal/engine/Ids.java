package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import java.util.Optional;

/** Job ids are longs, which users see as text. */
final class Ids {
  private Ids() {}

  /** Empty for text that is no job's id. */
  static Optional<Long> parse(String id) {
    return Optional.ofNullable(Longs.tryParse(requireNonNull(id, "id").strip()));
  }
}
