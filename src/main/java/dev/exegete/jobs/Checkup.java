package dev.exegete.jobs;

import dev.exegete.benchmark.Recording;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Compression;
import dev.exegete.format.Json;
import dev.exegete.format.TextInput;
import dev.exegete.measurement.Header;
import dev.exegete.microarch.Facts;
import dev.exegete.run.Execution;
import dev.exegete.scheduling.CoreFigure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A check of Exegete on one machine, as its file holds it.
 *
 * @param checkup the version of the file's format
 * @param features LLVM's, which decide what code there is
 * @param work the work in each loop of {@code rounds}
 * @param rounds raw ticks of the control loop, from which a failure to calibrate can be understood
 */
public record Checkup(
        int checkup,
        Header header,
        List<String> features,
        Execution.@Nullable Work work,
        List<Execution.Round> rounds,
        List<Recording.Entry> readings) {
    static final int FORMAT = 1;

    /** Many times what the loops of one check take. */
    private static final int MOST_BYTES = 64 << 20;

    /** What follows from the readings. */
    public record Result(List<Facts.Fact> facts, List<CoreFigure> core) {
        /** Behind an emulator, nothing that takes a clock can be decided. */
        public boolean passes(boolean timed) {
            return facts.stream()
                    .allMatch(fact -> fact.outcome() == Facts.Outcome.HOLDS
                            || (!timed && fact.outcome() == Facts.Outcome.UNDECIDED));
        }
    }

    public boolean timed() {
        return !header.clock().equals(Header.NO_CLOCK);
    }

    public static Checkup read(Path file) {
        String text;
        try (InputStream in = Compression.unpacked(Files.newInputStream(file))) {
            text = TextInput.reader(in, MOST_BYTES).readAllAsString();
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
        Checkup check = Json.parse(text, Checkup.class)
                .filter(own -> own.checkup() > 0)
                .orElseThrow(
                        () -> new BadInputException("it is not a whole file of 'exegete checkup'").at(file.toString()));
        if (check.checkup() > FORMAT) {
            throw new BadInputException("it has format " + check.checkup() + ", which needs a later Exegete")
                    .at(file.toString());
        }
        return check;
    }
}
