package dev.exegete.modelgen;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OperandPaths;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Idiom;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a model needs of one opcode's result.
 *
 * @param variants the plainest first
 * @param sameRegister the zero idiom or dependency breaker that it is with one register in all inputs
 */
record MeasuredOpcode(
        Instruction instruction,
        List<Variant> variants,
        Optional<PortUsage> usage,
        Optional<Idiom> sameRegister,
        Optional<Idiom> falseDependency,
        boolean eliminated) {
    /** The figures for one choice of operands. */
    record Variant(Inst inst, Optional<CycleEstimate> throughput, List<Path> paths) {}

    /**
     * A path with a figure to trust.
     *
     * @param reads with {@code writes}, its ends as a class numbers them
     * @param fromDestination whether it starts at the old value of the first output, which LLVM lists no read of
     * @param file that of its end in a register
     */
    record Path(
            String name,
            PathKind kind,
            List<Integer> reads,
            List<Integer> writes,
            boolean fromDestination,
            @Nullable RegisterFile file,
            CycleEstimate figure) {}

    static MeasuredOpcode of(Llvm llvm, Instruction instruction, OpcodeResult result) {
        OperandPaths ends = new OperandPaths(llvm.tables(), instruction, result.paths());
        List<Variant> variants = new ArrayList<>();
        for (OpcodeResult.Throughput rate : result.throughputs()) {
            Optional<Inst> inst = variants.isEmpty() ? Optional.of(instruction.inst()) : read(llvm, rate.operands());
            inst.ifPresent(known -> variants.add(new Variant(
                    known,
                    rate.trial().trusted(),
                    result.paths().stream()
                            .filter(path -> path.variant().equals(rate.variant()))
                            .flatMap(path -> path(ends, instruction, path).stream())
                            .toList())));
        }
        Function<Set<Idiom.Kind>, Optional<Idiom>> idiom = kinds -> result.findings().stream()
                .filter(each -> kinds.contains(each.kind()))
                .map(each -> new Idiom(each.kind(), each.detail(), each.trial().with(List.of())))
                .findFirst();
        return new MeasuredOpcode(
                instruction,
                variants,
                result.usage(PortUsage.Source.INFERRED),
                idiom.apply(Set.of(Idiom.Kind.ZERO_IDIOM, Idiom.Kind.DEPENDENCY_BREAKING)),
                idiom.apply(Set.of(Idiom.Kind.FALSE_DEPENDENCY)),
                idiom.apply(Set.of(Idiom.Kind.ELIMINATED)).isPresent());
    }

    private static Optional<Inst> read(Llvm llvm, @Nullable String operands) {
        try {
            return Optional.ofNullable(operands).map(llvm::read);
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    /** The figure of a path into memory is that of its whole ring. */
    private static Optional<Path> path(OperandPaths ends, Instruction instruction, PathLatency path) {
        boolean stores = path.kind() == PathKind.STORE;
        return path.trial()
                .trusted()
                .map(figure -> path.trial()
                        .source()
                        .filter(loop -> stores && !loop.samples().isEmpty())
                        .map(loop -> figure.with(loop.median(), loop.median(), loop.median(), CycleEstimate.Kind.EXACT))
                        .orElse(figure))
                .map(figure -> new Path(
                        path.ends(),
                        path.kind(),
                        ends.reads(path),
                        ends.writes(path),
                        Objects.equals(path.from().operand(), 0)
                                && instruction.opcode().outputs() > 0,
                        (stores ? path.from() : path.to()).file(),
                        figure));
    }

    String name() {
        return instruction.opcode().name();
    }

    Variant plainest() {
        return variants.getFirst();
    }

    Optional<SchedClass> base() {
        return Optional.ofNullable(instruction.resolution().described());
    }
}
