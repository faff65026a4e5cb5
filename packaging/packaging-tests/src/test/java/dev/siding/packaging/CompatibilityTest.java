package dev.siding.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompatibilityTest {
  @Test
  void aProgramCompiledAgainstTheLastReleaseStillLinks() throws Exception {
    List<String> released =
        Files.readAllLines(Path.of("src/test/resources/released-api.txt")).stream()
            .filter(line -> !line.startsWith("#"))
            .toList();
    List<String> current = Signatures.of(Built.publishedJars().stream().map(Built::jar).toList());
    Files.write(Path.of("target/current-api.txt"), current);

    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    // Third parties' supertypes, such as Micrometer's, are compared by name alone.
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
    List<JApiClass> types =
        new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(Signatures.toJar(released), "released", "released"),
                new JApiCmpArchive(Signatures.toJar(current), "current", "current"));

    assertThat(types).map(JApiClass::getFullyQualifiedName).contains("dev.siding.Queue");
    assertThat(types.stream().filter(type -> !type.isBinaryCompatible()).count())
        .withFailMessage(() -> incompatibilities(types))
        .isZero();
  }

  private static String incompatibilities(List<JApiClass> types) {
    Options options = Options.newDefault();
    options.setOutputOnlyBinaryIncompatibleModifications(true);
    return new StdoutOutputGenerator(options, types).generate();
  }
}
