package dev.exegete.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.OptionalDouble;

/** Keeps a kind of core's full width in the cache folder. Losing it costs a few seconds of watching. */
public final class WidthFile implements CoreWidth.Memory {
    private final Path file;

    public WidthFile(Path cache, String cpuSignature) {
        file = cache.resolve("width-" + cpuSignature.replaceAll("[^A-Za-z0-9]+", "-"));
    }

    public Path path() {
        return file;
    }

    @Override
    public OptionalDouble recall() {
        try {
            double width = Double.parseDouble(Files.readString(file));
            return width >= 1 && Double.isFinite(width) ? OptionalDouble.of(width) : OptionalDouble.empty();
        } catch (IOException | NumberFormatException e) {
            return OptionalDouble.empty();
        }
    }

    @Override
    public void remember(double width) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(file.getParent()), "width", ".part");
            Files.move(Files.writeString(draft, width + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // The next run watches the core again.
        }
    }
}
