package dev.siding.internal.memory;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.siding.JobOptions;
import dev.siding.internal.memory.MemoryLine.Node;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryLineTest {
  private static final List<Integer> PRIORITIES =
      List.of(Integer.MIN_VALUE, -1, 0, 0, 0, Integer.MAX_VALUE);

  private final MemoryLine line = new MemoryLine();
  private final NavigableMap<Place, Node> model = new TreeMap<>();

  /** A narrow span of time gives ties and crowded milliseconds; a wide one, many that empty. */
  @ParameterizedTest
  @CsvSource({"1, 1", "2, 3", "3, 2500", "4, 2500", "5, 40000", "6, 5000000"})
  void itReadsLikeASortedMapAfterEveryChange(long seed, int spanMicros) {
    Random random = new Random(seed);
    List<Long> ids = new ArrayList<>(LongStream.range(0, 3_000).boxed().toList());
    Collections.shuffle(ids, random);

    for (int step = 0; step < ids.size(); step++) {
      Node fresh = node(ids.get(step), random, spanMicros);
      boolean growing = step / 300 % 2 == 0;
      if (model.isEmpty() || random.nextInt(4) < (growing ? 3 : 1)) {
        line.add(fresh);
        model.put(fresh.row.place(), fresh);
      } else {
        line.remove(model.remove(random.nextBoolean() ? model.firstKey() : anyPlace(random)));
      }

      assertThat(line.size).isEqualTo(model.size());
      assertPagesFrom(Place.FRONT, Integer.MAX_VALUE);
      assertPagesFrom(Place.BACK, Integer.MAX_VALUE);
      assertPagesFrom(fresh.row.place(), 1 + random.nextInt(5));
      if (!model.isEmpty()) {
        Place place = anyPlace(random);
        assertPagesFrom(place, 3);
        assertPagesFrom(new Place(place.rank(), Long.MAX_VALUE, Long.MAX_VALUE), 1);
      }
    }
  }

  private static Node node(long id, Random random, int spanMicros) {
    JobOptions options = defaults().priority(PRIORITIES.get(random.nextInt(PRIORITIES.size())));
    long at = 999 + random.nextLong(spanMicros);
    return new Node(Row.fresh(id, Codec.IN_MEMORY.encode(() -> {}, options), at, at));
  }

  private Place anyPlace(Random random) {
    return Iterables.get(model.keySet(), random.nextInt(model.size()));
  }

  private void assertPagesFrom(Place from, int limit) {
    assertThat(line.page(from, false, limit)).isEqualTo(first(limit, model.tailMap(from, false)));
    assertThat(line.page(from, true, limit))
        .isEqualTo(first(limit, model.headMap(from, false).descendingMap()));
  }

  private static List<Row> first(int limit, Map<Place, Node> nodes) {
    return nodes.values().stream().limit(limit).map(node -> node.row).toList();
  }
}
