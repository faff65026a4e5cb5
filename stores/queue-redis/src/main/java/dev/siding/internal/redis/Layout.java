package dev.siding.internal.redis;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rows, keys and list entries as Redis holds them. Numbers that are sorted are hex, with the sign
 * bit flipped.
 */
final class Layout {
  private static final HexFormat HEX = HexFormat.of();
  private static final int FENCE_END = 24;
  private static final int FIXED_END = 73;
  private static final int OPTIONS_LINE = 3;

  private final RowText options = new RowText();

  static String id(long id) {
    return HEX.toHexDigits(id);
  }

  private static String sortable(long number) {
    return HEX.toHexDigits(number ^ Long.MIN_VALUE);
  }

  private static long unsortable(String text, int from) {
    return HexFormat.fromHexDigitsToLong(text, from, from + 16) ^ Long.MIN_VALUE;
  }

  static String fence(int version, long worker) {
    return HEX.toHexDigits(version) + HEX.toHexDigits(worker);
  }

  static String partition(QueuePartition partition) {
    return StateCodes.of(partition.state()) + ":" + partition.queue();
  }

  static QueuePartition partition(String text) {
    return new QueuePartition(StateCodes.state(text.charAt(0) - '0'), text.substring(2));
  }

  static String sortKey(int rank, long at) {
    return HEX.toHexDigits(rank ^ Integer.MIN_VALUE) + sortable(at);
  }

  static String member(Cursor cursor) {
    // Ids are positive, and are written as they are.
    return sortKey(cursor.rank(), cursor.at()) + id(Math.max(0, cursor.id()));
  }

  static long timeOfMember(String member) {
    return unsortable(member, 8);
  }

  /** The fixed fields and the queue, then a line each for numbers, type, options and notes. */
  String write(JobRow row) {
    return fence(row.version(), row.worker())
        + StateCodes.of(row.state())
        + sortKey(row.rank(), row.at())
        + id(row.started())
        + HEX.toHexDigits(row.claim())
        + row.queue()
        + "\n"
        + row.pushed()
        + " "
        + row.due()
        + " "
        + row.attempts()
        + " "
        + row.options().priority()
        + "\n"
        + row.spec().type
        + "\n"
        + Strings.nullToEmpty(options.write(row.options()))
        + "\n"
        + Strings.nullToEmpty(RowText.write(row.notes()));
  }

  /** A row's text with the options of the stored one, if that is still there. */
  static String withOptionsOf(String stored, String text) {
    if (stored.isEmpty()) {
      return text;
    }
    List<String> lines = new ArrayList<>(Splitter.on('\n').splitToList(text));
    lines.set(OPTIONS_LINE, Splitter.on('\n').splitToList(stored).get(OPTIONS_LINE));
    return String.join("\n", lines);
  }

  JobRow read(long id, String text, String payload) {
    List<String> lines = Splitter.on('\n').splitToList(text.substring(FIXED_END));
    List<String> numbers = Splitter.on(' ').splitToList(lines.get(1));
    return new JobRow(
        id,
        options.read(
            lines.get(2),
            payload,
            lines.get(0),
            Integer.parseInt(numbers.get(3)),
            Strings.emptyToNull(lines.get(OPTIONS_LINE))),
        StateCodes.state(text.charAt(FENCE_END) - '0'),
        unsortable(text, 33),
        Long.parseLong(numbers.get(0)),
        Long.parseLong(numbers.get(1)),
        HexFormat.fromHexDigitsToLong(text, 49, 65),
        Integer.parseInt(numbers.get(2)),
        HexFormat.fromHexDigitsToLong(text, 8, FENCE_END),
        HexFormat.fromHexDigits(text, 65, FIXED_END),
        HexFormat.fromHexDigits(text, 0, 8),
        RowText.readNotes(id, Strings.emptyToNull(lines.get(4))));
  }

  /** From a reply of ids, texts and maybe payloads. */
  static List<JobRow> rows(Reply reply) {
    Layout layout = new Layout();
    List<Reply> ids = reply.get(0).list();
    List<Reply> texts = reply.get(1).list();
    List<Reply> payloads = reply.get(2).list();
    List<JobRow> rows = new ArrayList<>(ids.size());
    for (int i = 0; i < ids.size(); i++) {
      if (!texts.get(i).isNil()) {
        rows.add(
            layout.read(
                HexFormat.fromHexDigitsToLong(ids.get(i).text()),
                texts.get(i).text(),
                payloads.isEmpty() ? "" : payloads.get(i).text()));
      }
    }
    return rows;
  }

  /** The job's id, and the record's field in that job's hash. */
  static String name(JobRecord record) {
    return id(record.job()) + record.kind() + " " + record.name();
  }

  static JobRecord record(String name, String fields) {
    int space = name.indexOf(' ');
    return new JobRecord(
        HexFormat.fromHexDigitsToLong(name, 0, 16),
        JobRecord.Kind.valueOf(name.substring(16, space)),
        name.substring(space + 1),
        RowText.readObject(fields));
  }

  static String write(KeyRecord key) {
    return key.counter() + " " + key.time() + " " + key.text();
  }

  static KeyRecord key(String name, String value) {
    List<String> parts = Splitter.on(' ').limit(3).splitToList(value);
    return new KeyRecord(
        name, Long.parseLong(parts.get(0)), Long.parseLong(parts.get(1)), parts.get(2));
  }

  /** From a reply of names and values. */
  static List<KeyRecord> keys(Reply reply) {
    return IntStream.range(0, reply.get(0).list().size())
        .mapToObj(i -> key(reply.get(0).get(i).text(), reply.get(1).get(i).text()))
        .toList();
  }

  /** A line break sorts before anything that a name can hold. */
  static String write(ListEntry entry) {
    return entry.name() + "\n" + sortable(entry.order()) + sortable(entry.id());
  }

  static ListEntry entry(String name, String member) {
    return new ListEntry(
        name, unsortable(member, member.length() - 32), unsortable(member, member.length() - 16));
  }
}
