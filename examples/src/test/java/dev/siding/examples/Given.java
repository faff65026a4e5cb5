package dev.siding.examples;

import dev.siding.Job;
import dev.siding.Queue;
import javax.sql.DataSource;

/** What any example in the manual may use without declaring it. */
public class Given {
  protected Queue queue;
  protected Mailer mailer;
  protected DataSource dataSource;

  public interface Mailer {
    void send(String address, String text);
  }

  public record SendWelcome(String address) implements Job {
    @Override
    public void run() {
      System.out.println("Welcome, " + address);
    }
  }
}
