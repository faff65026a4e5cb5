package dev.siding.signup;

import org.springframework.stereotype.Component;

/** Prints what a real application would send. */
@Component
class Mailer {
  void send(String address, String text) {
    System.out.println("To " + address + ": " + text);
  }
}
