package dev.exegete.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.failure.EnvironmentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
    @TempDir
    Path folder;

    @Test
    void aChangeKeepsOtherFilesAndLinksAndRemovesWhatIsEmpty() throws IOException {
        Files.writeString(folder.resolve("stale"), "old");
        Files.writeString(folder.resolve("mine"), "mine");
        Files.createSymbolicLink(folder.resolve("link"), Files.writeString(folder.resolve("target"), "old"));

        OutputFolder.change(folder, draft -> {
            Files.writeString(draft.resolve("stale"), "");
            Files.writeString(draft.resolve("link"), "new");
        });

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("mine", "link", "target");
        assertThat(folder.resolve("link")).isSymbolicLink();
        assertThat(folder.resolve("target")).hasContent("new");
    }

    @Test
    void aFailureLeavesNoNewFolder() {
        assertThatThrownBy(() -> OutputFolder.change(folder.resolve("new"), draft -> {
                    Files.writeString(draft.resolve("first"), "new");
                    throw new IOException("No space left on device");
                }))
                .isInstanceOf(EnvironmentException.class);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aChangeThatStoppedAmongItsMovesIsCompletedByTheNextReader() throws IOException {
        Path obstacle = Files.createDirectories(folder.resolve("model.td/in the way"));
        assertThatThrownBy(() -> OutputFolder.change(folder, draft -> {
                    for (Path file : ModelFile.allIn(draft)) {
                        Files.writeString(file, "{\"format\":99}");
                    }
                }))
                .hasMessageContaining("cannot write");
        Files.delete(obstacle);
        Files.delete(folder.resolve("model.td"));

        assertThatThrownBy(() -> ModelFile.read(folder)).hasMessageContaining("format 99");

        assertThat(folder.toFile().list()).hasSameSizeAs(ModelFile.allIn(folder));
        assertThat(ModelFile.allIn(folder)).allSatisfy(file -> assertThat(file).hasContent("{\"format\":99}"));
    }
}
