package dev.siding.signup;

import dev.siding.Queue;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class SignUps {
  private final JdbcTemplate sql;
  private final Queue queue;

  SignUps(JdbcTemplate sql, Queue queue) {
    this.sql = sql;
    this.queue = queue;
  }

  /** One commit stores both the user and the job, so there is never one without the other. */
  @PostMapping("/users")
  @ResponseStatus(HttpStatus.CREATED)
  @Transactional
  void signUp(@RequestParam("address") String address) {
    if (!address.matches("[\\w.+-]{1,64}@[\\w.-]{1,255}")) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "That is not an email address.");
    }
    if (sql.update("INSERT INTO users (address) VALUES (?) ON CONFLICT DO NOTHING", address) == 0) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "That address has signed up already.");
    }
    queue.push(new SendWelcome(address));
  }
}
