package dev.exegete.jobs;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Batches;
import dev.exegete.benchmark.Progress;
import dev.exegete.code.Value;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.format.LoopReport;
import dev.exegete.format.OutputFile;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import dev.exegete.loops.Assumptions;
import dev.exegete.loops.CodeFile;
import dev.exegete.loops.FoundLoop;
import dev.exegete.loops.FunctionCode;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.SnippetResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.apache.commons.io.FilenameUtils;

/** Finds the loops in some files, and measures each innermost one. */
public final class LoopsJob {
    private static final int NAMES_AT_ONCE = 20_000;

    /** What is needed for the code of one instruction set. {@code caches} has the bytes of each level. */
    public record Site(Header header, LoopResults results, Batches batches, List<Long> caches) {}

    /**
     * What to measure, and how.
     *
     * @param functions names, demangled names and globs; without any, all
     * @param registers such as {@code rsi=0x40}
     * @param fill hex digits
     * @param lists whether to run nothing
     */
    public record Request(
            List<String> functions,
            List<String> footprints,
            List<String> registers,
            Optional<String> fill,
            boolean aliased,
            boolean lists) {
        public static Request of(List<String> functions) {
            return new Request(functions, List.of(), List.of(), Optional.empty(), false, false);
        }
    }

    /** The results, and whether each function that was asked for has one that is all that could be had. */
    public record Done(Header header, List<SnippetResult> results, boolean complete) {}

    private record Work(String input, FoundLoop loop) {}

    private final List<Supplier<CodeFile.Candidate>> readers;
    private final Function<String, Site> sites;
    private final Progress progress;

    /** {@code sites} are by LLVM's name for an instruction set. */
    public LoopsJob(List<Supplier<CodeFile.Candidate>> readers, Function<String, Site> sites, Progress progress) {
        this.readers = readers;
        this.sites = sites;
        this.progress = progress;
    }

    /** Every file is read before any loop runs. */
    public Done run(List<Source> sources, Request request, Optional<RunOutput> output) {
        output.ifPresent(run -> OutputFile.keepApart(
                sources.stream().map(Source::name).toList(), List.of(run.file().toString())));
        Map<String, CodeFile> files = new LinkedHashMap<>();
        sources.forEach(source -> files.computeIfAbsent(source.name(), _ -> CodeFile.read(source, readers)));
        List<String> architectures =
                files.values().stream().map(CodeFile::architecture).distinct().toList();
        if (architectures.size() > 1) {
            throw new BadInputException("the files are for " + String.join(" and ", architectures)
                    + "; give those of one instruction set at a time");
        }
        Site site = sites.apply(architectures.getFirst());
        List<Assumptions.Footprint> footprints = request.footprints().isEmpty()
                ? List.of(Assumptions.Footprint.FIRST_LEVEL)
                : request.footprints().stream()
                        .flatMap(text -> Assumptions.Footprint.parse(text, site.caches()).stream())
                        .distinct()
                        .toList();
        Assumptions assumptions = assumptions(request, site.results());
        Map<String, Set<String>> chosen =
                chosen(files.values(), request.functions(), site.results().llvm());
        Set<String> wanted = chosen.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        List<Work> work = new ArrayList<>();
        files.forEach((name, file) -> site
                .results()
                .find(file.functions().filter(function -> chosen.isEmpty() || wanted.contains(function.name())))
                .stream()
                .filter(FoundLoop::isMarked)
                .forEach(loop -> work.add(new Work(name, loop))));
        if (work.isEmpty()) {
            throw new BadInputException("there is no loop in "
                    + (chosen.isEmpty() ? String.join(", ", files.keySet()) : String.join(", ", chosen.keySet()))
                    + "; 'exegete snippet' measures straight code");
        }
        List<SnippetResult> results = measure(
                work,
                site,
                output,
                each -> request.lists()
                        ? List.of(LoopResults.listed(each.input(), each.loop()))
                        : site.results().of(each.input(), each.loop(), assumptions, footprints));
        Set<String> succeeded = results.stream()
                .filter(result -> result.status().isSuccess())
                .map(result -> LoopReport.facts(result).function())
                .collect(Collectors.toSet());
        return new Done(
                site.header(),
                results,
                chosen.values().stream().noneMatch(names -> Collections.disjoint(names, succeeded)));
    }

    /** The loops of an earlier build, which are measured now; or those that a RUN file has. */
    public List<SnippetResult> baseline(Path file, Request request, Consumer<String> warn) {
        Optional<Header> header = RunReader.header(file);
        if (header.filter(stored -> !stored.holdsLoops()).isPresent()) {
            throw new BadInputException(file + " holds no loops");
        }
        header.ifPresent(stored -> Optional.of(
                        sites.apply(stored.triple().split("-", 2)[0]).header())
                .filter(own -> !Objects.equals(own.cpuSignature(), stored.cpuSignature()))
                .ifPresent(own -> {
                    throw new BadInputException(file + " is from another CPU (" + stored.cpuSignature() + ", not "
                            + own.cpuSignature() + "); pass the earlier build itself");
                }));
        return header.isPresent()
                ? RunReader.read(file, warn).snippets()
                : run(List.of(Source.of(file)), request, Optional.empty()).results();
    }

    /** Results are saved in order, as they arrive. */
    private List<SnippetResult> measure(
            List<Work> work, Site site, Optional<RunOutput> output, Function<Work, List<SnippetResult>> each) {
        List<SnippetResult> results = new ArrayList<>();
        progress.begin("measuring", work.size());
        ExecutorService pool = Executors.newFixedThreadPool(site.batches().threads());
        try {
            RunOutput.saving(output, site.header(), _ -> {}, save -> {
                List<CompletableFuture<List<SnippetResult>>> pending = work.stream()
                        .map(one -> CompletableFuture.supplyAsync(() -> each.apply(one), pool))
                        .toList();
                pending.stream().map(Batches::join).forEachOrdered(own -> {
                    results.addAll(own);
                    own.forEach(save);
                    progress.advance(1);
                });
            });
        } finally {
            pool.shutdownNow();
            pool.close();
        }
        return results;
    }

    /** For each pattern, the symbols that it stands for. A demangled name may be given without its arguments, or its scope. */
    private static Map<String, Set<String>> chosen(Collection<CodeFile> files, List<String> patterns, Llvm llvm) {
        List<String> names = patterns.isEmpty()
                ? List.of()
                : files.stream()
                        .flatMap(CodeFile::functions)
                        .map(FunctionCode::name)
                        .distinct()
                        .toList();
        Iterator<String> demangled = names.stream()
                .gather(Gatherers.windowFixed(NAMES_AT_ONCE))
                .flatMap(some -> llvm.binaries().demangled(some).stream())
                .iterator();
        Map<String, List<String>> spellings = new LinkedHashMap<>();
        names.forEach(name -> {
            String whole = demangled.next().replaceFirst("::h\\p{XDigit}{16}$", "");
            String bare = whole.replaceFirst("(?<=.)\\(.*", "");
            String plain = bare.replaceFirst("(?<=.)<.*>$", "").replaceFirst("^.* (?=[\\w:]+$)", "");
            spellings.put(
                    name,
                    List.of(
                            name,
                            whole,
                            bare,
                            plain,
                            plain.replaceFirst(".*::", ""),
                            name.replaceFirst("(?<=.)\\.(constprop|isra|part|llvm)\\b.*", "")));
        });
        Map<String, Set<String>> chosen = new LinkedHashMap<>();
        for (String pattern : patterns) {
            chosen.put(
                    pattern,
                    names.stream()
                            .filter(name -> requireNonNull(spellings.get(name)).stream()
                                    .anyMatch(spelling -> FilenameUtils.wildcardMatch(spelling, pattern)))
                            .collect(Collectors.toSet()));
            if (requireNonNull(chosen.get(pattern)).isEmpty()) {
                throw new BadInputException("no function is called '" + pattern + "'"
                        + Causes.nearest(
                                pattern,
                                spellings.values().stream()
                                        .flatMap(List::stream)
                                        .toList()));
            }
        }
        return chosen;
    }

    private static Assumptions assumptions(Request request, LoopResults results) {
        Map<Integer, Value> registers = new HashMap<>();
        for (String setting : request.registers()) {
            String[] parts = setting.split("=", 2);
            String name = parts[0].strip().replaceFirst("^%", "").toUpperCase(Locale.ROOT);
            Tables tables = results.llvm().tables();
            int number = tables.findRegister(name).stream()
                    .flatMapToInt(register ->
                            results.loops().stream().flatMapToInt(timer -> timer.code().number(register).stream()))
                    .findFirst()
                    .orElseThrow(
                            () -> new BadInputException(
                                    "--set cannot set '" + parts[0]
                                            + "' here; it takes a general, vector or mask register of a loop that is run, as in rsi=64"));
            registers.put(number, new Value(List.of(word(parts.length < 2 ? "" : parts[1]))));
        }
        return new Assumptions(
                registers,
                request.fill()
                        .map(text -> Value.of(word(text))
                                .bytes(
                                        text.strip().matches("0[xX](\\p{XDigit}{2}){1,8}")
                                                ? text.strip().length() / 2 - 1
                                                : Long.BYTES)),
                request.aliased(),
                Assumptions.Footprint.FIRST_LEVEL);
    }

    /** A float is there twice. */
    private static long word(String text) {
        String number = text.strip();
        if (number.matches("0[xX]\\p{XDigit}{1,16}")) {
            return Long.parseUnsignedLong(number.substring(2), 16);
        }
        if (number.matches("-?\\d{1,18}")) {
            return Long.parseLong(number);
        }
        if (number.matches("-?\\d{1,30}(\\.\\d{0,30})?([eE][-+]?\\d{1,3})?f?")) {
            return number.endsWith("f")
                    ? Integer.toUnsignedLong(Float.floatToRawIntBits(Float.parseFloat(number))) * 0x1_0000_0001L
                    : Double.doubleToRawLongBits(Double.parseDouble(number));
        }
        throw new BadInputException("'" + text + "' is not a value such as 64, 0x40, 1.5 or 1.5f");
    }
}
