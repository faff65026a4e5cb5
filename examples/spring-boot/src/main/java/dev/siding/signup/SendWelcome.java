package dev.siding.signup;

import dev.siding.Job;
import dev.siding.JobContext;

record SendWelcome(String address) implements Job {
  @Override
  public void run() {
    JobContext.current().service(Mailer.class).send(address, "Welcome!");
  }
}
