package dev.siding.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.siding.Job;
import dev.siding.PushException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RandomValuesTest {
  private static final ImmutableList<String> ZONES =
      ImmutableList.sortedCopyOf(ZoneId.getAvailableZoneIds());

  private final Random random = new Random(4);

  @Test
  void valuesOfDeclaredTypesAlwaysComeBackEqual() {
    for (int i = 0; i < 500; i++) {
      Instant instant =
          Instant.ofEpochSecond(
              random.nextLong() >> random.nextInt(20, 40), random.nextInt(1_000_000_000));
      for (Job job :
          List.of(
              new Jobs.Words(text()),
              new Jobs.Numbers(
                  (byte) random.nextInt(),
                  (short) random.nextInt(),
                  (char) random.nextInt(),
                  random.nextInt(),
                  random.nextLong(),
                  Float.intBitsToFloat(random.nextInt()),
                  Double.longBitsToDouble(random.nextLong()),
                  random.nextLong()),
              new Jobs.Big(
                  BigDecimal.valueOf(random.nextLong(), random.nextInt(-50, 50)),
                  new BigInteger(200, random)),
              Jobs.Moments.at(instant.atZone(ZoneId.of(ZONES.get(random.nextInt(ZONES.size()))))),
              new Jobs.Spans(
                  Duration.ofSeconds(random.nextLong(), random.nextInt(1_000_000_000)),
                  Period.of(random.nextInt(), random.nextInt(), random.nextInt())),
              new Jobs.Containers(
                  List.of(random.nextLong()),
                  Set.of(text()),
                  Map.of(wellFormed(text()), List.of(new Jobs.Words(text())))))) {
        assertThat(Trip.andBack(job)).isEqualTo(job);
      }
    }
  }

  @Test
  void anUntypedValueComesBackEqualOrIsRefusedNamingTheField() {
    int refused = 0;
    for (int i = 0; i < 1000; i++) {
      Job job = new Jobs.Any(untyped(3));
      try {
        assertThat(Trip.andBack(job)).isEqualTo(job);
      } catch (PushException e) {
        assertThat(e).hasMessageContaining("the field value");
        refused++;
      }
    }
    assertThat(refused).isBetween(100, 900);
  }

  private Object untyped(int depth) {
    return switch (random.nextInt(depth == 0 ? 8 : 12)) {
      case 0, 1 -> text();
      case 2 -> random.nextInt();
      case 3 -> random.nextLong() >> random.nextInt(64);
      case 4 -> random.nextDouble();
      case 5 -> random.nextFloat();
      case 6 -> random.nextBoolean();
      case 7 -> BigDecimal.valueOf(random.nextInt(), 2);
      case 8 -> List.of(untyped(depth - 1), untyped(depth - 1));
      case 9 -> Map.of(text(), untyped(depth - 1));
      case 10 -> Map.of(untyped(0), untyped(depth - 1));
      default -> Optional.of(untyped(depth - 1));
    };
  }

  /** Jackson refuses half of a surrogate pair in a key. */
  private static String wellFormed(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(8); left > 0; left--) {
      text.append((char) random.nextInt(random.nextBoolean() ? 128 : 1 << 16));
    }
    return text.toString();
  }
}
