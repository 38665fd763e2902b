package dev.exegete.sampling;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** A file in the cache folder for something that can be learned again, so no failure to keep it is an error. */
public record CacheFile(Path path) {
    public Optional<String> read() {
        try {
            return Optional.of(Files.readString(path));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Other processes see the old text or the new, never a part. */
    public void write(String text) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(path.getParent()), "learned", ".part");
            Files.move(Files.writeString(draft, text + "\n"), path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // The next run learns it again.
        }
    }
}
