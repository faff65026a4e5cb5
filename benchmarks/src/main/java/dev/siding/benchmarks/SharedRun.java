package dev.siding.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.siding.benchmarks.Suite.Measure;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Gives several rows their figures from one run of a trial, for each contender and pass. */
public final class SharedRun {
  /** Takes all of one contender's figures. */
  public interface Figures {
    List<Double> of(String contender) throws Exception;
  }

  private SharedRun() {}

  /** A row for each description, in the figures' order. One name selects them all. */
  public static List<Row> rows(
      String name, Unit unit, List<String> contenders, Figures figures, String... descriptions) {
    ListMultimap<List<Object>, Double> unread = ArrayListMultimap.create();
    IntFunction<Measure> measure =
        index ->
            contender -> {
              if (!unread.containsKey(List.of(contender, index))) {
                List<Double> taken = figures.of(contender);
                for (int i = 0; i < taken.size(); i++) {
                  unread.put(List.of(contender, i), taken.get(i));
                }
              }
              return unread.get(List.of(contender, index)).remove(0);
            };
    return IntStream.range(0, descriptions.length)
        .mapToObj(i -> new Row(name, descriptions[i], unit, contenders, measure.apply(i)))
        .toList();
  }
}
