package dev.siding.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import java.util.Optional;

/** Job ids are longs, which users see as text. */
public final class Ids {
  private Ids() {}

  /** Empty for text that is no job's id. */
  public static Optional<Long> parse(String id) {
    return Optional.ofNullable(Longs.tryParse(requireNonNull(id, "id").strip()));
  }
}
