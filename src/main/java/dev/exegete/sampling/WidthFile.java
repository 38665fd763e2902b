package dev.exegete.sampling;

import java.nio.file.Path;
import java.util.OptionalDouble;

/** Keeps a kind of core's full width in the cache folder. Losing it costs a few seconds of watching. */
public final class WidthFile implements CoreWidth.Memory {
    private final CacheFile file;

    public WidthFile(Path cache, String cpuSignature) {
        file = new CacheFile(cache.resolve("width-" + cpuSignature.replaceAll("[^A-Za-z0-9]+", "-")));
    }

    public Path path() {
        return file.path();
    }

    @Override
    public OptionalDouble recall() {
        try {
            return file.read().stream()
                    .mapToDouble(Double::parseDouble)
                    .filter(width -> width >= 1 && Double.isFinite(width))
                    .findFirst();
        } catch (NumberFormatException e) {
            return OptionalDouble.empty();
        }
    }

    @Override
    public void remember(double width) {
        file.write(Double.toString(width));
    }
}
