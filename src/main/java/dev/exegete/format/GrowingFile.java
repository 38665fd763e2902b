package dev.exegete.format;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;

/**
 * An output that is saved as it grows. One that replaces an earlier file grows beside it, and takes its place only when it
 * is whole.
 *
 * @param place where it belongs
 * @param current where it is written
 */
public record GrowingFile(Path place, Path current) {
    public static final String SUFFIX = ".exegete-unfinished";

    /** For an output that starts from nothing. */
    public static GrowingFile replacing(Path file) throws IOException {
        if (!OutputFile.holdsData(file)) {
            return new GrowingFile(file, file);
        }
        if (!Files.isWritable(file)) {
            throw new AccessDeniedException(file.toString());
        }
        return beside(file.toRealPath());
    }

    /** For going on with an output: its replacement, if one was interrupted and the file has not changed since. */
    public static GrowingFile resuming(Path file) throws IOException {
        if (Files.isRegularFile(file)) {
            GrowingFile pair = beside(file.toRealPath());
            FileTime changed = (FileTime) Files.getAttribute(file, "unix:ctime");
            if (Files.isRegularFile(pair.current)
                    && Files.getLastModifiedTime(pair.current).compareTo(changed) >= 0) {
                return pair;
            }
        }
        return new GrowingFile(file, file);
    }

    private static GrowingFile beside(Path place) {
        return new GrowingFile(place, place.resolveSibling(place.getFileName() + SUFFIX));
    }

    public boolean isBeside() {
        return !current.equals(place);
    }

    public void finish() throws IOException {
        if (isBeside()) {
            OutputFile.replace(place, current);
        }
    }
}
