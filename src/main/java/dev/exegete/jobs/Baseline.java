package dev.exegete.jobs;

import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FunctionCode;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.RunReader;
import dev.exegete.format.Source;
import dev.exegete.llvm.Llvm;
import dev.exegete.loops.InputLoop;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What loops are compared with: an earlier build, or the results of a RUN file.
 *
 * @param names those of all functions of a build, and of those with loops in a RUN file
 */
record Baseline(Path file, Optional<CodeFile> build, List<LoopResult> results, Set<String> names) {
    static Baseline read(Path file, FileLoops finder, Function<String, LoopsJob.Site> sites) {
        Optional<Header> header = RunReader.header(file);
        if (header.isEmpty()) {
            CodeFile build = finder.read(Source.of(file));
            return new Baseline(
                    file,
                    Optional.of(build),
                    List.of(),
                    build.functions().map(FunctionCode::name).collect(Collectors.toSet()));
        }
        Header stored = header.get();
        if (stored.holdsProfile()) {
            throw new BadInputException(file + " is a profile, which only 'exegete profile --baseline' compares with");
        }
        if (!stored.holdsLoops()) {
            throw new BadInputException(file + " holds no loops");
        }
        Header own = sites.apply(stored.triple().split("-", 2)[0]).header();
        if (!Objects.equals(own.cpuSignature(), stored.cpuSignature())) {
            throw new BadInputException(file + " is from another CPU (" + stored.cpuSignature() + ", not "
                    + own.cpuSignature() + "); pass the earlier build itself");
        }
        if (stored.cpuSignature() == null
                && !(own.mcpu().equals(stored.mcpu()) && own.llvm().equals(stored.llvm()))) {
            throw new BadInputException(file + " has predictions for " + stored.mcpu() + " by LLVM " + stored.llvm()
                    + ", not for " + own.mcpu() + " by LLVM " + own.llvm()
                    + "; pass the earlier build itself, or compare two RUN files with 'exegete diff'");
        }
        List<LoopResult> results = RunReader.read(file, finder.warn()).loops();
        return new Baseline(
                file,
                Optional.empty(),
                results,
                results.stream().map(row -> row.site().function()).collect(Collectors.toSet()));
    }

    void check(String architecture) {
        if (build.isPresent() && !build.get().architecture().equals(architecture)) {
            throw new BadInputException(file + " is for " + build.get().architecture() + ", not " + architecture);
        }
    }

    /** Whether it is known to have no function of a name. A RUN file does not say. */
    boolean lacks(String function) {
        return build.isPresent() && !names.contains(function);
    }

    List<InputLoop> loops(FileLoops finder, Llvm llvm, Predicate<String> chosen) {
        return build.map(own -> finder.find(own, llvm, chosen, List.of())).orElse(List.of());
    }

    List<LoopResult> stored(Predicate<String> chosen) {
        return results.stream()
                .filter(row -> chosen.test(row.site().function()))
                .toList();
    }
}
