package dev.siding.internal.store.memory;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.siding.JobOptions;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.memory.MemoryPartition.Node;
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

class MemoryPartitionTest {
  private static final List<Integer> PRIORITIES =
      List.of(Integer.MIN_VALUE, -1, 0, 0, 0, Integer.MAX_VALUE);

  private final MemoryPartition partition = new MemoryPartition();
  private final NavigableMap<Cursor, Node> model = new TreeMap<>();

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
        partition.add(fresh);
        model.put(fresh.row.cursor(), fresh);
      } else {
        partition.remove(model.remove(random.nextBoolean() ? model.firstKey() : anyPlace(random)));
      }

      assertThat(partition.size).isEqualTo(model.size());
      assertPagesFrom(Cursor.FIRST, Integer.MAX_VALUE);
      assertPagesFrom(Cursor.LAST, Integer.MAX_VALUE);
      assertPagesFrom(fresh.row.cursor(), 1 + random.nextInt(5));
      if (!model.isEmpty()) {
        Cursor cursor = anyPlace(random);
        assertPagesFrom(cursor, 3);
        assertPagesFrom(new Cursor(cursor.rank(), Long.MAX_VALUE, Long.MAX_VALUE), 1);
      }
    }
  }

  private static Node node(long id, Random random, int spanMicros) {
    JobOptions options = defaults().priority(PRIORITIES.get(random.nextInt(PRIORITIES.size())));
    long at = 999 + random.nextLong(spanMicros);
    return new Node(JobRow.fresh(id, Codec.IN_MEMORY.encode(() -> {}, options), at, at));
  }

  private Cursor anyPlace(Random random) {
    return Iterables.get(model.keySet(), random.nextInt(model.size()));
  }

  private void assertPagesFrom(Cursor from, int limit) {
    assertThat(partition.page(from, false, limit))
        .isEqualTo(first(limit, model.tailMap(from, false)));
    assertThat(partition.page(from, true, limit))
        .isEqualTo(first(limit, model.headMap(from, false).descendingMap()));
  }

  private static List<JobRow> first(int limit, Map<Cursor, Node> nodes) {
    return nodes.values().stream().limit(limit).map(node -> node.row).toList();
  }
}
