package dev.siding.packaging;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which code may use which, over every published module. */
class ArchitectureTest {
  private static final String INTERNAL = "dev.siding.internal.";

  /** These refer to each other, and count as one package. */
  private static final Set<String> API = Set.of("dev.siding", "dev.siding.admin", "dev.siding.spi");

  /** Each may use only those after it. */
  private static final List<String> API_INTERNALS =
      List.of("bootstrap", "submit", "config", "cron", "support");

  /** Likewise. The children of coordination are one layer. */
  private static final List<String> ENGINE =
      List.of(
          "engine",
          "admin",
          "migration",
          "maintenance",
          "recurring",
          "enqueue",
          "dispatch",
          "execution",
          "coordination",
          "coordination\\.(limits|unique|dependencies|batches)",
          "lifecycle",
          "store\\.memory",
          "store");

  /** The API's types whose factories or default methods need more than the support package. */
  private static final Pattern ENTRY_POINTS =
      Pattern.compile(
          "dev\\.siding\\.(Queues|Queue|Schedule|spi\\.Settings|spi\\.HostIntegration)(\\$.*)?");

  private static final List<Built> MODULES = Built.publishedJars();
  private static final JavaClasses ALL =
      new ClassFileImporter().importPaths(MODULES.stream().map(Built::classes).toList());

  @Test
  void packagesHaveNoCycles() {
    SliceAssignment byPackage =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            String name = type.getPackageName();
            return SliceIdentifier.of(API.contains(name) ? "dev.siding" : name);
          }

          @Override
          public String getDescription() {
            return "packages";
          }
        };

    // The one exception: the API is implemented by its own module's internals, which use its types.
    slices()
        .assignedFrom(byPackage)
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            describe("the API", type -> API.contains(type.getPackageName())),
            resideInAPackage(INTERNAL + "support"))
        .ignoreDependency(
            describe("its entry points", type -> ENTRY_POINTS.matcher(type.getName()).matches()),
            describe("its internals", type -> layer(type, API_INTERNALS) >= 0))
        .check(ALL);
  }

  @Test
  void theApisInternalPackagesUseOnlyThoseBelowThem() {
    assertLayered("queue-api", API_INTERNALS);
  }

  @Test
  void theEnginesPackagesUseOnlyThoseBelowThem() {
    assertLayered("queue-engine", ENGINE);
  }

  private static void assertLayered(String module, List<String> layers) {
    JavaClasses internals = ALL.that(in(module).and(resideInAPackage("..internal..")));
    assertThat(internals.stream().filter(type -> layer(type, layers) < 0))
        .as("classes in no layer")
        .isEmpty();
    assertThat(
            internals.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> pointsUp(use, layers))
                .map(Dependency::getDescription)
                .sorted())
        .as("uses of a higher layer")
        .isEmpty();
  }

  private static boolean pointsUp(Dependency use, List<String> layers) {
    int target = layer(use.getTargetClass(), layers);
    return target >= 0 && target < layer(use.getOriginClass(), layers);
  }

  /** Counted from the top; -1 if it is in none. */
  private static int layer(JavaClass type, List<String> layers) {
    String name = type.getPackageName();
    for (int i = 0; name.startsWith(INTERNAL) && i < layers.size(); i++) {
      if (name.substring(INTERNAL.length()).matches(layers.get(i))) {
        return i;
      }
    }
    return -1;
  }

  @Test
  void theEngineStartsNoThread() {
    noClasses()
        .that(in("queue-engine"))
        .should()
        .accessTargetWhere(
            describe("a thread is started or an executor used", ArchitectureTest::startsThread))
        .because("backends own the threads; the engine may only ask SharedTimer")
        .check(ALL);
  }

  private static boolean startsThread(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    return owner.isAssignableTo(Executor.class)
        || owner.isEquivalentTo(Executors.class)
        || owner.isEquivalentTo(Timer.class)
        || (owner.isAssignableTo(Thread.class) && access.getName().matches("<init>|start"))
        || (owner.isAssignableTo(CompletionStage.class)
            && access.getName().matches(".*Async|orTimeout|completeOnTimeout"));
  }

  @Test
  void onlySystemClockReadsTheMachinesClocks() {
    Set<String> clocks =
        Set.of(
            "java.lang.System.nanoTime",
            "java.lang.System.currentTimeMillis",
            "java.time.Instant.now");

    noClasses()
        .that(in("queue-(api|engine|inline|threaded)|stores/.*"))
        .and()
        .doNotHaveFullyQualifiedName(INTERNAL + "support.SystemClock")
        .should()
        .accessTargetWhere(
            describe(
                "a clock is read",
                access ->
                    clocks.contains(access.getTargetOwner().getName() + "." + access.getName())))
        .check(ALL);
  }

  @Test
  void publicSignaturesHoldNoGuavaOrInternalType() {
    List<String> leaks = new ArrayList<>();
    List<JavaClass> published = ALL.stream().filter(ArchitectureTest::isPublished).toList();
    for (JavaClass type : published) {
      typesShownBy(type)
          .map(shown -> shown.getBaseComponentType().getName())
          .filter(name -> name.startsWith("com.google.") || name.contains(".internal."))
          .distinct()
          .forEach(name -> leaks.add(type.getName() + " shows " + name));
    }

    assertThat(published).isNotEmpty();
    assertThat(leaks).isEmpty();
  }

  private static boolean isPublished(JavaClass type) {
    return !type.getName().contains(".internal.")
        && isVisible(type)
        && type.getEnclosingClass().map(ArchitectureTest::isPublished).orElse(true);
  }

  private static boolean isVisible(HasModifiers declared) {
    return declared.getModifiers().contains(PUBLIC) || declared.getModifiers().contains(PROTECTED);
  }

  /** With what it inherits, since a package-private superclass's public methods are its own. */
  private static Stream<JavaClass> typesShownBy(JavaClass type) {
    List<JavaClass> shown = new ArrayList<>();
    for (JavaClass level : type.getAllClassesSelfIsAssignableTo()) {
      List<JavaType> header = new ArrayList<>(level.getInterfaces());
      header.addAll(level.getTypeParameters());
      level.getSuperclass().ifPresent(header::add);
      header.forEach(part -> shown.addAll(part.getAllInvolvedRawTypes()));
      level.getMembers().stream()
          .filter(ArchitectureTest::isVisible)
          .forEach(member -> shown.addAll(member.getAllInvolvedRawTypes()));
      level.getCodeUnits().stream()
          .filter(ArchitectureTest::isVisible)
          .forEach(method -> shown.addAll(method.getExceptionTypes()));
    }
    return shown.stream();
  }

  @ParameterizedTest
  @ValueSource(strings = {"extras/queue-micrometer", "extras/queue-dashboard"})
  void anExtraUsesNoOtherModulesInternals(String module) {
    noClasses()
        .that(in(module))
        .should()
        .dependOnClassesThat(resideInAPackage("dev.siding.internal..").and(not(in(module))))
        .check(ALL);
  }

  /** Two settings and one module have Redis in their documented names. */
  @Test
  void theApiNamesNoDatabase() throws IOException {
    Pattern database = Pattern.compile("(?i)sqlite|postgres|mysql|mariadb|\\bh2\\b|redis|jdbc:");
    String allowed = "(?i)redis.(prefix|allow.loss)|dev\\.siding:queue-redis";
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Built.ROOT.resolve("queue-api/src/main"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        lines.addAll(Files.readAllLines(file));
      }
    }

    assertThat(lines).isNotEmpty();
    assertThat(lines.stream().filter(line -> database.matcher(line.replaceAll(allowed, "")).find()))
        .isEmpty();
  }

  /** The classes of the modules whose folders match. */
  private static DescribedPredicate<JavaClass> in(String folders) {
    List<Path> roots =
        MODULES.stream()
            .filter(module -> module.folder().matches(folders))
            .map(module -> module.classes().toAbsolutePath().normalize())
            .toList();
    assertThat(roots).as("modules in %s", folders).isNotEmpty();
    return describe(
        "are in " + folders,
        type ->
            type.getBaseComponentType()
                .getSource()
                .filter(source -> source.getUri().getScheme().equals("file"))
                .map(source -> Path.of(source.getUri()).normalize())
                .filter(file -> roots.stream().anyMatch(file::startsWith))
                .isPresent());
  }
}
