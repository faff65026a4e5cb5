package dev.siding.internal.engine;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes a shared store's history a little at a time. Dead jobs stay until someone deletes them.
 */
public final class Pruning {
  private static final int STEP = 1000;
  private static final Set<JobState> PRUNED = EnumSet.of(JobState.SUCCEEDED, JobState.CANCELLED);

  /** The more jobs are kept for others, the more seldom they are looked at again. */
  private static final long MICROS_PER_KEPT = 10_000;

  private final Engine engine;
  private final Duration keep;
  private final Duration least;
  private final Traces traces;
  private String lastTombstone = "";

  /** How far each line has been read, while jobs before that point are kept for others' sake. */
  private final Map<Line, Place> passed = new HashMap<>();

  private long kept;
  private long passBegan;
  private boolean midPass;

  public Pruning(Engine engine, Settings settings) {
    this.engine = engine;
    traces = new Traces(engine);
    // A push whose answer was lost is tried again, and must still find its job's id taken.
    least = Setting.pushTimeout(settings).multipliedBy(3);
    this.keep =
        Collections.max(
            List.of(least, settings.find(Setting.KEEP_SUCCEEDED).orElse(Duration.ofDays(1))));
  }

  /** How long to wait once a step has found nothing more. */
  public Duration interval() {
    return Duration.ofMillis(Math.max(250, Math.min(30_000, keep.toMillis() / 10)));
  }

  /** Returns whether there may be more to do. */
  public boolean step() {
    Catalog.Survey survey = engine.store.catalog().survey(PRUNED, Pauses.PREFIX);
    long now = survey.now();
    if (!midPass && now - passBegan > kept * MICROS_PER_KEPT) {
      passed.clear();
      kept = 0;
      passBegan = now;
    }
    boolean full =
        !survey.heads().isEmpty()
            && engine.store instanceof SharedStore shared
            && shared.isHistoryTooLarge();
    long until = now - Micros.of(keep);
    boolean more = false;
    if (full) {
      // The longest line gives way, and the others only down to the same age.
      Line longest =
          Collections.max(
              Lists.transform(survey.heads(), Catalog.Head::line),
              Comparator.comparingLong(
                  line -> engine.store.catalog().count(line, Integer.MAX_VALUE)));
      Piece piece = prune(longest, now - Micros.of(least));
      List<Row> read = piece.read();
      until = read.isEmpty() ? until : Math.max(until, read.get(read.size() - 1).at() - 1);
      more = piece.more();
    }
    for (Catalog.Head head : survey.heads()) {
      if (head.at() <= until) {
        more |= prune(head.line(), until).more();
      }
    }
    midPass = more;
    more |= pruneBatches(until);
    return more || engine.upkeep.step() || pruneTombstones(now) || traces.prune(now);
  }

  private boolean pruneBatches(long until) {
    return engine.store.catalog().links(Batches.FIRST_FINISHED, 1).stream()
            .anyMatch(first -> first.order() <= until)
        && engine.write(ledger -> Batches.pruneUntil(ledger, until, STEP)) == STEP;
  }

  private record Piece(List<Row> read, int removed, boolean more) {}

  private Piece prune(Line line, long until) {
    Place after = passed.getOrDefault(line, Place.FRONT);
    Piece piece =
        engine.write(
            ledger -> {
              List<Row> first = ledger.tx.first(line, after, until, STEP);
              List<Row> old = first.stream().takeWhile(ledger::hasRoomFor).toList();
              List<Row> unneeded = Retention.unneeded(ledger, old);
              ledger.delete(unneeded);
              return new Piece(
                  old, unneeded.size(), first.size() == STEP || old.size() < first.size());
            });
    if (piece.removed() < piece.read().size()) {
      kept += piece.read().size() - piece.removed();
      passed.put(line, piece.read().get(piece.read().size() - 1).place());
    }
    return piece;
  }

  private boolean pruneTombstones(long now) {
    List<Key> keys = engine.store.catalog().keys(Tombstones.PREFIX, lastTombstone, STEP);
    lastTombstone = keys.size() < STEP ? "" : keys.get(STEP - 1).name();
    List<String> old =
        keys.stream()
            .filter(key -> key.time() < now - Micros.of(Tombstones.KEPT))
            .map(Key::name)
            .toList();
    return !old.isEmpty()
        && engine.write(
            ledger -> {
              ledger.tx.deleteKeys(old);
              return keys.size() == STEP;
            });
  }
}
