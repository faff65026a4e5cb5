package dev.siding.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesDemoTest {
  @TempDir Path directory;

  @Test
  void twoProcessesWriteEveryRecordInOrder() throws Exception {
    assertThat(Jvm.run(directory, FilesDemo.class.getName(), "4500"))
        .contains("4,500 pushed, 4,500 written", "4,000 files hold all 4,500 records");
  }

  @Test
  void aRepeatedJobMendsATornRecordAndDoublesNothing() throws Exception {
    Path file = directory.resolve("0.log");
    Append first = Append.of(file, 0);
    Append second = Append.of(file, 1);
    Files.writeString(file, first.line() + second.line().substring(0, 5));

    second.run();
    second.run();
    first.run();

    assertThat(Files.readString(file)).isEqualTo(first.line() + second.line());
  }

  @Test
  void theCheckFindsRecordsThatRanOutOfOrder() throws Exception {
    FilesDemo demo = new FilesDemo(directory, 4001);
    demo.record(4000).run();
    demo.record(0).run();

    assertThatIllegalStateException().isThrownBy(demo::check).withMessageStartingWith("0.log has");
  }
}
