package dev.exegete.exegesis;

import dev.exegete.cli.Console;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.failure.Shutdown;
import dev.exegete.format.GrowingFile;
import dev.exegete.format.OutputFile;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkWriter;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;

/** Writes what llvm-exegesis writes for each benchmark: its record, and the listing or object that was asked for. */
final class ExegesisOutput implements AutoCloseable {
    private static final int PREVIEW_HEAD = 10;
    private static final int PREVIEW_TAIL = 3;

    private final Console console;
    private final ExegesisFlags flags;
    private final Llvm llvm;
    private final Optional<GrowingFile> file;
    private final Writer out;

    /** The file is opened now, so that a bad one is found before any measuring. */
    ExegesisOutput(Console console, ExegesisFlags flags, Llvm llvm, String name) {
        this.console = console;
        this.flags = flags;
        this.llvm = llvm;
        try {
            this.file = name.isEmpty() || name.equals("-")
                    ? Optional.empty()
                    : Optional.of(GrowingFile.replacing(Path.of(name)));
            this.out = file.isEmpty()
                    ? console.out()
                    : Files.newBufferedWriter(file.get().current());
        } catch (IOException e) {
            throw OutputFile.failure(Path.of(name), e);
        }
    }

    void add(ExegesisBenchmarker.Answer answer) {
        if (flags.debug.contains("print-gen-assembly") || flags.debug.contains("preview-gen-assembly")) {
            list(answer.code().listing(llvm));
        }
        if (flags.objectFile != null) {
            dump(answer.code().object(llvm), flags.objectFile);
        }
        add(answer.benchmark());
    }

    void add(Benchmark benchmark) {
        Shutdown.refuseIfBegun();
        writing(() -> out.append(BenchmarkWriter.of(benchmark)).flush());
    }

    /** Says that all records are there, so that they may replace an earlier file. */
    void finish() {
        file.ifPresent(whole -> writing(() -> {
            out.close();
            whole.finish();
        }));
    }

    /** Standard output keeps its failures to itself. */
    private void writing(IORunnable step) {
        try {
            step.run();
        } catch (IOException e) {
            throw OutputFile.failure(file.orElseThrow().place(), e);
        }
    }

    /** False once nobody reads the records. */
    boolean isWanted() {
        return file.isPresent() || !console.out().checkError();
    }

    private void list(List<String> lines) {
        int hidden = flags.debug.contains("print-gen-assembly") ? 0 : lines.size() - PREVIEW_HEAD - PREVIEW_TAIL;
        List<String> shown = hidden <= 0
                ? lines
                : Stream.of(
                                lines.subList(0, PREVIEW_HEAD),
                                List.of("...\t(" + hidden + " more instructions)"),
                                lines.subList(PREVIEW_HEAD + hidden, lines.size()))
                        .flatMap(List::stream)
                        .toList();
        console.err().println("Generated assembly snippet:\n```\n" + String.join("\n", shown) + "\n```");
    }

    private void dump(Bytes object, String wanted) {
        try {
            Path place = wanted.isEmpty() ? Files.createTempFile("snippet-", ".o") : Path.of(wanted);
            OutputFile.writeBytes(place, stream -> stream.write(object.toArray()));
            console.out().println("Check generated assembly with: objdump -d " + place);
        } catch (IOException e) {
            throw new EnvironmentException("cannot create a temporary file: " + Causes.of(e), e);
        }
    }

    @Override
    public void close() {
        file.ifPresent(_ -> IOUtils.closeQuietly(out));
    }
}
