package dev.siding.stores.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Named keys and named lists. One call never writes the same key twice. */
class KeysAndListsContractTest extends StoreContract {
  @Test
  void putKeysWritesEveryFieldWhetherOrNotTheKeyExists() {
    KeyRecord replacement = new KeyRecord("a", Long.MIN_VALUE, Long.MAX_VALUE, " é😀\n two ");
    put(new KeyRecord("a", 1, 2, "old"));

    put(replacement, key("b", 0));

    assertThat(reader.findKeys(List.of("b", "missing", "a")))
        .containsExactlyInAnyOrder(replacement, key("b", 0));
  }

  /** Beyond U+FFFF, either the order of UTF-8 or that of UTF-16 will do. */
  @Test
  void namesAreComparedByCharacterCodeWithNoCollation() {
    List<String> names =
        List.of("k/", "k/10", "k/9", "k/B", "k/_", "k/a", "k/a ", "k/a-b", "k/ab", "k/b", "k/á");
    put(
        names.stream()
            .sorted(Collections.reverseOrder())
            .map(name -> key(name, 0))
            .toArray(KeyRecord[]::new));

    assertThat(reader.keys("k/", "", 99)).extracting(KeyRecord::name).isEqualTo(names);
    assertThat(findKey("k/a")).containsExactly(key("k/a", 0));
  }

  @Test
  void aPageOfKeysHasALiteralPrefixAndStartsAfterANameThatNeedNotExist() {
    put(
        key("k_", 0),
        key("k_/a", 1),
        key("k_/c", 2),
        key("k_/d", 3),
        key("k_0", 4),
        key("kx/a", 5));

    assertThat(reader.keys("k_/", "", 2)).containsExactly(key("k_/a", 1), key("k_/c", 2));
    assertThat(reader.keys("k_/", "k_/c", 9)).containsExactly(key("k_/d", 3));
    assertThat(reader.keys("k_/", "k_/b", 1)).containsExactly(key("k_/c", 2));
  }

  @Test
  void lockKeysReturnsTheKeysThatExistAndMakesNone() {
    put(key("a", 1));

    for (boolean wait : List.of(true, false)) {
      assertThat(query(tx -> tx.lockKeys(List.of("a", "b"), wait)).orElseThrow())
          .containsExactly(key("a", 1));
    }
    assertThat(findKey("b")).isEmpty();
  }

  /**
   * The time of a key that was there is not kept: SQL stores use it to tell the two cases apart.
   */
  @Test
  void insertKeysIfAbsentReturnsAndKeepsTheCounterAndTextOfKeysThatExist() {
    KeyRecord existing = new KeyRecord("a", 1, 0, "first");
    put(existing);

    List<KeyRecord> found = query(tx -> tx.insertKeysIfAbsent(List.of(key("a", 2), key("b", 3))));

    assertThat(found).containsExactly(existing);
    assertThat(findKey("a"))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("time")
        .containsExactly(existing);
    assertThat(findKey("b")).containsExactly(key("b", 3));
  }

  @Test
  void tryDeleteKeysComparesOnlyTheCounter() {
    put(new KeyRecord("a", 1, 5, "text"), key("b", 2));

    List<String> deleted =
        query(tx -> tx.tryDeleteKeys(List.of(key("a", 1), key("b", 1), key("missing", 0))));

    assertThat(deleted).containsExactly("a");
    assertThat(reader.findKeys(List.of("a", "b"))).containsExactly(key("b", 2));
  }

  @Test
  void aTransactionSeesItsOwnKeys() {
    put(key("a", 1), key("b", 1));
    List<String> names = List.of("a", "b", "c", "d");

    List<KeyRecord> seen =
        query(
            tx -> {
              tx.deleteKeys(List.of("a", "b", "missing"));
              tx.putKeys(List.of(key("c", 2), key("d", 2)));
              tx.insertKeysIfAbsent(List.of(key("b", 3)));
              tx.tryDeleteKeys(List.of(key("d", 2)));
              return tx.findKeys(names);
            });

    assertThat(seen).containsExactlyInAnyOrder(key("b", 3), key("c", 2));
    assertThat(reader.findKeys(names)).containsExactlyInAnyOrderElementsOf(seen);
  }

  @Test
  void aListGoesByOrderThenIdAndIsReadFromAfterAnEntryThatNeedNotExist() {
    List<ListEntry> list =
        List.of(item(-5, 9), item(0, 1), item(0, 2), item(0, 10), item(Long.MAX_VALUE, 1));
    write(
        tx ->
            tx.addEntries(
                List.of(
                    list.get(3),
                    list.get(4),
                    list.get(0),
                    list.get(2),
                    list.get(1),
                    new ListEntry("list ", 0, 3),
                    new ListEntry("List", 0, 4))));

    assertThat(reader.entries(ListEntry.start("list"), 9)).isEqualTo(list);
    assertThat(reader.entries(item(0, 1), 2)).containsExactly(item(0, 2), item(0, 10));
    assertThat(reader.entries(item(0, 5), 1)).containsExactly(item(0, 10));
  }

  @Test
  void anEntryIsItsNameOrderAndIdSoAddingOrRemovingItAgainDoesNothing() {
    write(tx -> tx.addEntries(List.of(item(1, 1), item(2, 1), item(3, 1))));

    write(tx -> tx.addEntries(List.of(item(1, 1), item(1, 1))));
    write(tx -> tx.removeEntries(List.of(item(2, 1), item(2, 1), item(3, 2))));

    assertThat(reader.entries(ListEntry.start("list"), 9)).containsExactly(item(1, 1), item(3, 1));
  }

  /** One call names each list at most once. */
  @Test
  void aTransactionReadsEachListInOrderUpToItsLimitWithItsOwnChanges() {
    ListEntry other = new ListEntry("other", 0, 1);
    write(tx -> tx.addEntries(List.of(item(1, 1), item(2, 1), item(4, 1), item(5, 1), other)));

    List<ListEntry> seen =
        query(
            tx -> {
              tx.removeEntries(List.of(item(1, 1), item(2, 1)));
              tx.addEntries(List.of(item(3, 1)));
              return tx.entries(
                  Map.of(ListEntry.start("list"), 2, ListEntry.start("other"), Integer.MAX_VALUE));
            });

    assertThat(seen).hasSize(3).contains(other).containsSubsequence(item(3, 1), item(4, 1));
  }

  private static ListEntry item(long order, long id) {
    return new ListEntry("list", order, id);
  }
}
