package dev.exegete.format;

import dev.exegete.failure.Shutdown;
import java.io.IOException;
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
    public static GrowingFile replacing(Path file) {
        return OutputFile.holdsData(file) ? beside(file) : new GrowingFile(file, file);
    }

    /** For going on with an output: its replacement, if one was interrupted and the file has not changed since. */
    public static GrowingFile resuming(Path file) {
        try {
            GrowingFile pair = beside(file);
            FileTime changed = (FileTime) Files.getAttribute(file, "unix:ctime");
            return Files.getLastModifiedTime(pair.current).compareTo(changed) >= 0 ? pair : new GrowingFile(file, file);
        } catch (IOException e) {
            return new GrowingFile(file, file);
        }
    }

    private static GrowingFile beside(Path file) {
        try {
            Path place = Files.isRegularFile(file) ? file.toRealPath() : file;
            return new GrowingFile(place, place.resolveSibling(place.getFileName() + SUFFIX));
        } catch (IOException e) {
            throw OutputFile.failure(file, e);
        }
    }

    public boolean isBeside() {
        return !current.equals(place);
    }

    public void finish() throws IOException {
        Shutdown.refuseIfBegun();
        if (isBeside()) {
            OutputFile.replace(place, current);
        }
    }
}
