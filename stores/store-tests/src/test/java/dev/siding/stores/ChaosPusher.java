package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Queues;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The process that pushes a chaos run's jobs, and prints what came of each push. */
final class ChaosPusher {
  private static final int LONGEST = 200;

  enum Answer {
    ACKNOWLEDGED,
    REFUSED,
    UNKNOWN
  }

  /** A push of the jobs numbered from {@code first} to just before {@code end}. */
  record Push(Answer answer, int first, int end) {
    int size() {
      return end - first;
    }
  }

  private ChaosPusher() {}

  /** Each push is printed as unknown before it is made, and again with its answer. */
  static List<Push> read(List<String> output) {
    Map<Integer, Push> pushes = new LinkedHashMap<>();
    for (String line : output) {
      if (line.startsWith("push ")) {
        List<String> words = Splitter.on(' ').splitToList(line);
        int first = Integer.parseInt(words.get(2));
        pushes.put(
            first, new Push(Answer.valueOf(words.get(1)), first, Integer.parseInt(words.get(3))));
      }
    }
    return List.copyOf(pushes.values());
  }

  /** Is given its first number and a seed, and reads how many more jobs to have acknowledged. */
  public static void main(String[] args) throws IOException {
    int next = Integer.parseInt(args[0]);
    Random random = new Random(Long.parseLong(args[1]));
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Queue queue = Queues.load()) {
      System.out.println("ready");
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        for (int left = Integer.parseInt(order); left > 0; ) {
          int size = Math.min(left, random.nextBoolean() ? 1 : 1 + random.nextInt(LONGEST));
          print(Answer.UNKNOWN, next, size);
          Answer answer = push(queue, next, size);
          print(answer, next, size);
          next += size;
          left -= answer == Answer.ACKNOWLEDGED ? size : 0;
        }
      }
    }
  }

  private static Answer push(Queue queue, int first, int size) {
    try {
      if (size == 1) {
        queue.push(ChaosJobs.numbered(first));
      } else {
        queue.pushAll(IntStream.range(first, first + size).mapToObj(ChaosJobs::numbered).toList());
      }
      return Answer.ACKNOWLEDGED;
    } catch (PushException e) {
      return e.unknownId().isPresent() ? Answer.UNKNOWN : Answer.REFUSED;
    }
  }

  private static void print(Answer answer, int first, int size) {
    System.out.println("push " + answer + " " + first + " " + (first + size));
  }
}
