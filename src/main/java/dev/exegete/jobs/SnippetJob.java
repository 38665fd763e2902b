package dev.exegete.jobs;

import dev.exegete.benchmark.SnippetBenchmarker;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Source;
import dev.exegete.input.SnippetFile;
import dev.exegete.input.UserSnippet;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Llvm;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import dev.exegete.prediction.Predictor;
import dev.exegete.sampling.Effort;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Measures users' snippets, or predicts them for a machine that is not there. Without a benchmarker, snippets are only predicted. */
public record SnippetJob(
        Header header,
        Llvm llvm,
        Predictor predictor,
        Syntax syntax,
        Optional<SnippetBenchmarker> benchmarker,
        LoopResults loops,
        Effort effort) {
    /** The results, and whether each is all that could be had. */
    public record Done(Header header, List<SnippetResult> results, boolean complete) {}

    /** Every file is read and checked before any runs. With {@code allowInclude}, a file may include those beside it. */
    public Done run(List<Source> files, boolean allowInclude, Optional<RunOutput> output) {
        List<Supplier<SnippetResult>> steps =
                UserSnippet.namedApart(files.stream()
                                .flatMap(file -> read(file, allowInclude).stream())
                                .toList())
                        .stream()
                        .map(this::prepare)
                        .toList();
        List<SnippetResult> results = new ArrayList<>();
        RunOutput.saving(output, header, _ -> {}, save -> {
            for (Supplier<SnippetResult> step : steps) {
                results.add(step.get());
                save.accept(results.getLast());
            }
        });
        return new Done(
                header,
                results,
                results.stream()
                        .allMatch(result -> benchmarker.isEmpty()
                                ? result.predictedCycles() != null
                                : result.status().isSuccess()));
    }

    private List<UserSnippet> read(Source file, boolean allowInclude) {
        Path path = Path.of(file.name());
        try (InputStream in = file.opener().open()) {
            return SnippetFile.read(
                    file.name(),
                    in,
                    llvm,
                    syntax,
                    allowInclude ? path.toAbsolutePath().getParent() : null);
        } catch (IOException e) {
            throw BadInputException.cannot("read", path, e);
        }
    }

    private Supplier<SnippetResult> prepare(UserSnippet source) {
        if (benchmarker.isEmpty()) {
            return () -> SnippetBenchmarker.predict(llvm, predictor, source);
        }
        SnippetBenchmarker.Prepared prepared =
                about(source, () -> benchmarker.get().prepare(source));
        return () -> about(
                source,
                () -> loops.ofSnippet(source)
                        .orElseGet(() ->
                                benchmarker.get().measure(prepared, effort).result()));
    }

    private static <T> T about(UserSnippet source, Supplier<T> step) {
        try {
            return step.get();
        } catch (BadInputException e) {
            throw e.at(source.name());
        }
    }
}
