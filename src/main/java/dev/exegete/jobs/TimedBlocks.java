package dev.exegete.jobs;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.ProcessorModel;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.format.RunReader;
import dev.exegete.format.Spool;
import dev.exegete.format.SpooledRun;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.measurement.Status;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads the measured blocks or snippets that a model is checked on. */
final class TimedBlocks {
    record Block(String input, Bytes code, double cycles) {}

    private TimedBlocks() {}

    /** They must be from the CPU of the sweep, if there is one. */
    static List<Block> read(Path file, Optional<Header> sweep, Consumer<String> warn) {
        try (Spool spool = new Spool()) {
            SpooledRun run = RunReader.spool(file, spool, warn);
            Header header = run.header();
            List<SnippetResult> measured = header.holdsSnippets() && !header.holdsProfile()
                    ? run.snippets().stream().filter(TimedBlocks::isMeasured).toList()
                    : List.of();
            if (measured.isEmpty()) {
                throw new BadInputException(
                        file + " holds no measured blocks; 'exegete blocks FILE -o RUN' writes some");
            }
            if (sweep.isPresent()
                    && !Objects.equals(header.cpuSignature(), sweep.get().cpuSignature())) {
                throw new BadInputException(file + " is from another CPU than the sweep (" + header.cpuSignature()
                        + ", not " + sweep.get().cpuSignature() + ")");
            }
            return measured.stream().map(TimedBlocks::block).toList();
        }
    }

    static boolean isMeasured(SnippetResult result) {
        return result.status() == Status.MEASURED
                && result.encoding() != null
                && result.cycles() != null
                && result.cycles().cycles() > 0;
    }

    /** A block's own bytes say where its data is; those that ran were linked anew. */
    private static Block block(SnippetResult result) {
        Optional<Bytes> own = result.line() == null ? Optional.empty() : ProcessorModel.bytes(result.input());
        Bytes code = own.or(() -> ProcessorModel.bytes(requireNonNull(result.encoding())))
                .orElseThrow(() -> new BadInputException("the code of " + Rows.plain(result.input()) + " is not hex"));
        return new Block(result.input(), code, requireNonNull(result.cycles()).cycles());
    }
}
