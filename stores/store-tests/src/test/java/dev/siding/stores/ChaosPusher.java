package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.SQLException;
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

    /** How many of its last jobs wait for the others: a batch's two callbacks, or a fan-in. */
    int followers() {
      boolean plainEnd = IntStream.of(end - 2, end - 1).noneMatch(ChaosJobs::hasKeys);
      return size() >= 3 && plainEnd ? Math.max(0, first % 6 - 3) : 0;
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
      Push push = new Push(Answer.UNKNOWN, first, first + size);
      if (first % 5 == 0 && ChaosJobs.hasTransactions()) {
        try (Connection transaction = Sql.connect(System.getProperty("siding.url"))) {
          transaction.setAutoCommit(false);
          send(queue.within(transaction), push);
          transaction.commit();
        }
      } else {
        send(queue, push);
      }
      return Answer.ACKNOWLEDGED;
    } catch (PushException e) {
      e.printStackTrace();
      return e.unknownId().isPresent() ? Answer.UNKNOWN : Answer.REFUSED;
    } catch (SQLException | QueueException e) {
      e.printStackTrace();
      return Answer.UNKNOWN;
    }
  }

  private static void send(Queue queue, Push push) {
    List<Job> jobs =
        IntStream.range(push.first(), push.end()).mapToObj(ChaosJobs::numbered).toList();
    List<Job> leaders = jobs.subList(0, jobs.size() - push.followers());
    Job last = Iterables.getLast(jobs);
    if (push.followers() == 2) {
      queue.pushBatch(
          batch -> {
            batch.pushAll(leaders);
            batch.onSuccess(jobs.get(leaders.size()));
            batch.onEnd(last);
          });
    } else if (push.followers() == 1) {
      queue.pushAtomically(
          all -> {
            List<JobHandle> parents =
                leaders.stream().map(job -> all.push(job, JobOptions.defaults())).toList();
            all.push(last, JobOptions.defaults().after(parents));
          });
    } else if (jobs.size() == 1) {
      queue.push(last);
    } else {
      queue.pushAll(jobs);
    }
  }

  private static void print(Answer answer, int first, int size) {
    System.out.println("push " + answer + " " + first + " " + (first + size));
  }
}
