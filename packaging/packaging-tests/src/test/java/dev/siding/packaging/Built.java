package dev.siding.packaging;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Reader;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;

/** What the build has made of one module. */
record Built(Path directory) {
  static final Path ROOT = Path.of("../..");

  static final Built BOM = new Built(ROOT.resolve("packaging/bom"));

  static List<Built> publishedJars() {
    return read(ROOT.resolve("pom.xml")).getModules().stream()
        .map(module -> new Built(ROOT.resolve(module)))
        .filter(Built::isPublishedJar)
        .toList();
  }

  private boolean isPublishedJar() {
    Model pom = read(directory.resolve("pom.xml"));
    return pom.getPackaging().equals("jar")
        && !Boolean.parseBoolean(pom.getProperties().getProperty("maven.install.skip"));
  }

  Model pom() {
    return read(directory.resolve("target/installed.pom"));
  }

  String artifact() {
    return pom().getArtifactId();
  }

  /** Its folder, from the repository's root. */
  String folder() {
    return ROOT.relativize(directory).toString().replace('\\', '/');
  }

  Path classes() {
    return directory.resolve("target/classes");
  }

  Path jar() {
    return jar("");
  }

  /** The main jar, as the module path sees it. */
  ModuleDescriptor descriptor() {
    return Iterables.getOnlyElement(ModuleFinder.of(jar()).findAll()).descriptor();
  }

  List<String> filesIn(String classifier) throws IOException {
    try (ZipFile zip = new ZipFile(jar("-" + classifier).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  private Path jar(String suffix) {
    return directory.resolve(
        "target/%s-%s%s.jar".formatted(artifact(), pom().getVersion(), suffix));
  }

  private static Model read(Path pom) {
    try (InputStream in = Files.newInputStream(pom)) {
      return new MavenXpp3Reader().read(in);
    } catch (IOException | XmlPullParserException e) {
      throw new UncheckedIOException(
          new IOException("Cannot read " + pom + ". These tests need every module packaged.", e));
    }
  }
}
