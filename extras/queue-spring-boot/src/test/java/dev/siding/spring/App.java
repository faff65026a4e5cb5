package dev.siding.spring;

import dev.siding.Job;
import dev.siding.JobContext;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** An application that has only the parts of Boot that a test asks for. */
@EnableAutoConfiguration
class App {
  /** By words in the names of their auto-configurations. */
  enum Part {
    JDBC("jdbc|sql"),
    JPA("orm\\.jpa|hibernate"),
    WEB("\\.web|servlet|tomcat|http|jackson"),
    SECURITY("security"),
    ACTUATOR("actuate|health|micrometer"),
    DEVTOOLS("devtools"),
    UNUSED("\\.data\\.|gson|redis");

    final String words;

    Part(String words) {
      this.words = words;
    }
  }

  /** The names of the jobs that have run. */
  static final class RunLog {
    final List<String> names = new CopyOnWriteArrayList<>();
  }

  record Note(String name) implements Job {
    @Override
    public void run() {
      JobContext.current().service(RunLog.class).names.add(name);
    }
  }

  @Bean
  RunLog runLog() {
    return new RunLog();
  }

  static SpringApplicationBuilder with(Part... parts) {
    Set<Part> wanted = Set.of(parts);
    Pattern unwanted =
        Pattern.compile(
            Arrays.stream(Part.values())
                .filter(part -> !wanted.contains(part))
                .map(part -> part.words)
                .collect(Collectors.joining("|")));
    return new SpringApplicationBuilder(App.class)
        .web(wanted.contains(Part.WEB) ? WebApplicationType.SERVLET : WebApplicationType.NONE)
        .properties(
            "spring.autoconfigure.exclude="
                + ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                    .filter(unwanted.asPredicate())
                    .collect(Collectors.joining(",")));
  }

  static List<String> ran(ConfigurableApplicationContext context) {
    return context.getBean(RunLog.class).names;
  }
}
