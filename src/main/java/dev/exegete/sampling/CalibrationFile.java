package dev.exegete.sampling;

import java.nio.file.Path;
import java.util.Optional;

/** Keeps a kind of core's calibration in the cache folder. Losing it costs a few seconds of watching. */
public final class CalibrationFile implements Calibration.Memory {
    private final CacheFile file;

    public CalibrationFile(Path cache, String cpuSignature) {
        file = new CacheFile(cache.resolve("calibration-" + cpuSignature.replaceAll("[^A-Za-z0-9]+", "-")));
    }

    public Path path() {
        return file.path();
    }

    /** Three numbers, and no JSON, since every short run reads them. */
    @Override
    public Optional<Calibration> recall() {
        try {
            return file.read()
                    .map(text -> text.strip().split(" "))
                    .filter(words -> words.length == 3)
                    .map(words -> new Calibration(
                            Integer.parseInt(words[0]), Double.parseDouble(words[1]), Integer.parseInt(words[2])));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    @Override
    public void remember(Calibration calibration) {
        file.write(calibration.filler() + " " + calibration.width() + " " + calibration.slowCycles());
    }

    @Override
    public void forget() {
        file.write("");
    }
}
