package dev.siding.signup;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Try it with: curl -d address=ann@example.com localhost:8080/users */
@SpringBootApplication
public class SignUpApplication {
  public static void main(String[] args) {
    SpringApplication.run(SignUpApplication.class, args);
  }
}
