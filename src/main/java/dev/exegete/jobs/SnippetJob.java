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
        List<UserSnippet> sources = files.stream()
                .flatMap(file -> read(file, allowInclude).stream())
                .toList();
        List<Supplier<SnippetResult>> steps =
                UserSnippet.namedApart(sources).stream().map(this::prepare).toList();
        List<SnippetResult> results = new ArrayList<>();
        RunOutput.saving(output, header, _ -> {}, save -> {
            for (Supplier<SnippetResult> step : steps) {
                results.add(step.get());
                save.accept(results.getLast());
            }
        });
        return new Done(header, results, results.stream().allMatch(this::isComplete));
    }

    private boolean isComplete(SnippetResult result) {
        return benchmarker.isEmpty()
                ? result.predictedCycles() != null
                : result.status().isSuccess();
    }

    private List<UserSnippet> read(Source file, boolean allowInclude) {
        Path includes = allowInclude ? Path.of(file.name()).toAbsolutePath().getParent() : null;
        return file.read(in -> SnippetFile.read(file.name(), in, llvm, syntax, includes));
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
