package dev.exegete.exegesis;

import dev.exegete.cli.Console;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.format.yaml.BenchmarkWriter;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Writes what llvm-exegesis writes for each benchmark: its record, and the listing or object that was asked for. */
final class ExegesisOutput implements AutoCloseable {
    private static final int PREVIEW_HEAD = 10;
    private static final int PREVIEW_TAIL = 3;

    private final Console console;
    private final ExegesisFlags flags;
    private final Llvm llvm;
    private final String name;
    private final PrintWriter out;

    /** The file is opened now, so that a bad one is found before any measuring. */
    ExegesisOutput(Console console, ExegesisFlags flags, Llvm llvm, String file) {
        this.console = console;
        this.flags = flags;
        this.llvm = llvm;
        this.name = file;
        try {
            this.out = isStdout() ? console.out() : new PrintWriter(Files.newBufferedWriter(Path.of(file)));
        } catch (IOException e) {
            throw BadInputException.cannot("write", Path.of(file), e);
        }
    }

    private boolean isStdout() {
        return name.isEmpty() || name.equals("-");
    }

    void add(ExegesisBenchmarker.Answer answer) {
        if (flags.debug.contains("print-gen-assembly") || flags.debug.contains("preview-gen-assembly")) {
            list(answer.code().listing(llvm));
        }
        if (flags.objectFile != null) {
            dump(answer.code().object(), flags.objectFile);
        }
        add(answer.benchmark());
    }

    void add(Benchmark benchmark) {
        out.print(BenchmarkWriter.of(benchmark));
        if (out.checkError() && !isStdout()) {
            throw new EnvironmentException("cannot write " + name + "; is the disk full?");
        }
    }

    /** False once nobody reads the records. */
    boolean isWanted() {
        return !out.checkError();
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
            Path file = Files.write(
                    wanted.isEmpty() ? Files.createTempFile("snippet-", ".o") : Path.of(wanted), object.toArray());
            console.out().println("Check generated assembly with: objdump -d " + file);
        } catch (IOException e) {
            throw BadInputException.cannot("write", Path.of(wanted), e);
        }
    }

    @Override
    public void close() {
        if (!isStdout()) {
            out.close();
        }
    }
}
