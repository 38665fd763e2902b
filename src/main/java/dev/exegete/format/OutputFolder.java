package dev.exegete.format;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Shutdown;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Changes several files of a folder together or not at all, and leaves its other files alone. They are written in a draft
 * folder, and one rename marks that as ready; from then on they only have to be moved.
 */
public final class OutputFolder {
    private static final String READY = ".ready";

    private OutputFolder() {}

    /** Refuses files of a folder that cannot be written, or that exist unless they may be replaced. */
    public static void check(Path folder, List<Path> files, boolean force) {
        finish(folder);
        for (Path file : files) {
            if (!force && Files.exists(file)) {
                throw new BadInputException(file + " exists; pass --force to replace it");
            }
            OutputFile.checkWritable(file);
        }
    }

    /** Writes the text of each file. An empty one removes the file of its name. */
    public static void write(Path folder, Map<String, String> files) {
        change(folder, draft -> {
            for (Map.Entry<String, String> file : files.entrySet()) {
                Files.writeString(draft.resolve(file.getKey()), file.getValue());
            }
        });
    }

    /** {@code fill} writes the files in the folder that it is given. An empty one removes the file of its name. */
    public static void change(Path folder, IOConsumer<Path> fill) {
        Path home = Files.exists(folder) ? folder : OutputFile.folderOf(folder);
        try (Scratch draft = Scratch.folder(Files.createDirectories(home))) {
            fill.accept(draft.path());
            finish(folder);
            Shutdown.holdOff(() -> {
                Path ready =
                        Files.createDirectories(folder).resolve(draft.path().getFileName() + READY);
                Files.move(draft.path(), ready, StandardCopyOption.ATOMIC_MOVE);
                finish(folder);
            });
        } catch (IOException e) {
            throw OutputFile.failure(folder, Files.isDirectory(home), e);
        }
    }

    /** Completes a change that {@code kill -9} or a power cut stopped while its files were being moved. */
    public static void finish(Path folder) {
        File[] changes = folder.toFile().listFiles((_, name) -> name.startsWith(".exegete-") && name.endsWith(READY));
        for (File ready : ArrayUtils.nullToEmpty(changes, File[].class)) {
            for (File file : ArrayUtils.nullToEmpty(ready.listFiles(), File[].class)) {
                move(file.toPath(), folder.resolve(file.getName()));
            }
            ready.delete();
        }
    }

    private static void move(Path file, Path place) {
        try {
            if (Files.size(file) == 0) {
                Files.deleteIfExists(place);
            } else if (Files.isSymbolicLink(place)) {
                OutputFile.writeBytes(place, out -> Files.copy(file, out));
            } else {
                OutputFile.replace(place, file);
            }
            Files.deleteIfExists(file);
        } catch (IOException e) {
            // If the file is gone, another process has moved it.
            if (Files.exists(file)) {
                throw OutputFile.failure(place, e);
            }
        }
    }
}
