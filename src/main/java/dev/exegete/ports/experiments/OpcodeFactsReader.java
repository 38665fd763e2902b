package dev.exegete.ports.experiments;

import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortMap.Access;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Status;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.snippet.MixSnippetGenerator;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@link OpcodeFacts} from a template and its result. */
public record OpcodeFactsReader(Helpers helpers) {
    private static final int RANK_STEP = 1000;

    /** Empty without a throughput, by which all experiments are sized. */
    public Optional<OpcodeFacts> of(RunnableOpcode subject, OpcodeResult result, Optional<SchedClass> model) {
        InstructionTemplate template = subject.plainest();
        CycleEstimate rate = result.inverseThroughput();
        if (rate == null
                || rate.cycles() <= 0
                || result.throughputs().isEmpty()
                || result.throughputs().getFirst().trial().trusted().isEmpty()) {
            return Optional.empty();
        }
        List<PathLatency> paths = result.paths().stream()
                .filter(path -> path.variant().equals(template.variant()))
                .toList();
        Optional<CycleEstimate> register = slowest(paths, PathKind.REGISTER, _ -> true);
        Optional<CycleEstimate> address = slowest(paths, PathKind.ADDRESS, _ -> true);
        double latency = register.map(CycleEstimate::cycles).orElse(0.0);
        double recurrence = slowest(paths, PathKind.REGISTER, PathLatency::recurs)
                .map(CycleEstimate::cycles)
                .orElse(0.0);
        boolean exact = !rate.upperBound() && result.status() == Status.MEASURED;
        int bytes = result.instance() == null ? 0 : result.instance().encoding().length() / 2;
        int cycles = (int)
                Math.round(Math.max(latency, address.map(CycleEstimate::cycles).orElse(0.0)));
        // A blocker should need few registers, and the quickest is the likeliest to do one thing only.
        int rank = (recurrence > 0 ? RANK_STEP * RANK_STEP : 0) + cycles * RANK_STEP + bytes;
        return Optional.of(new OpcodeFacts(
                result.key(),
                shape(template),
                access(template),
                template.memory() != null,
                rate.cycles(),
                exact,
                latency,
                recurrence,
                paths(paths, address),
                family(template, result, rate, model),
                access(template) == Access.NONE
                        ? Optional.empty()
                        : helpers.registerForm(template.opcode().name()),
                companions(template),
                helpers.mode(template),
                template.wideBytes(),
                rank));
    }

    private static OpcodeFacts.Paths paths(List<PathLatency> paths, Optional<CycleEstimate> address) {
        Predicate<PathLatency> exact = path -> trusted(path).anyMatch(known -> !known.upperBound());
        double longest = paths.stream()
                .flatMap(OpcodeFactsReader::trusted)
                .mapToDouble(CycleEstimate::high)
                .max()
                .orElse(0);
        return new OpcodeFacts.Paths(span(slowest(paths, PathKind.REGISTER, exact)), span(address), longest);
    }

    private static Stream<CycleEstimate> trusted(PathLatency path) {
        return path.trial().withoutConvention().trusted().stream();
    }

    private static Optional<CycleEstimate> slowest(
            List<PathLatency> paths, PathKind kind, Predicate<PathLatency> which) {
        return paths.stream()
                .filter(path -> path.kind() == kind && which.test(path))
                .flatMap(OpcodeFactsReader::trusted)
                .max(Comparator.comparingDouble(CycleEstimate::cycles));
    }

    private static PortUsage.@Nullable Span span(Optional<CycleEstimate> latency) {
        return latency.map(known -> new PortUsage.Span(known.cycles(), known.low(), known.high()))
                .orElse(null);
    }

    /** The model's class only suggests which instructions to compare. Each is timed to confirm it. */
    private String family(
            InstructionTemplate template, OpcodeResult result, CycleEstimate rate, Optional<SchedClass> model) {
        CycleEstimate latency = result.typicalLatency();
        return List.of(
                        model.map(SchedClass::id),
                        access(template),
                        shape(template).blocks(),
                        helpers.mode(template),
                        companions(template),
                        template.wideBytes(),
                        Math.round(Math.log(rate.cycles()) / Math.log(PortHeuristics.RATE_STEP)),
                        latency == null ? 0 : Math.round(latency.cycles()))
                .toString();
    }

    private int companions(InstructionTemplate template) {
        return new MixSnippetGenerator(helpers, 0).companions(template);
    }

    private static Access access(InstructionTemplate template) {
        InstructionTemplate.Memory memory = template.memory();
        if (memory != null) {
            return Access.of(memory.reads(), memory.writes());
        }
        var marked = Access.of(
                template.opcode().is(Opcode.Trait.LOADS), template.opcode().is(Opcode.Trait.STORES));
        // LLVM leaves both marks off some instructions that have other side effects.
        return marked == Access.NONE && template.variables().stream().anyMatch(OpcodeFactsReader::isAddress)
                ? Access.BOTH
                : marked;
    }

    static boolean isAddress(Variable variable) {
        return variable.role() == Variable.Role.ADDRESS || variable.role() == Variable.Role.POINTER;
    }

    /** Whether learning a map has a use for the opcode: as a blocker, or as a divider, whose variants differ in their values. */
    public boolean mayBlock(RunnableOpcode subject) {
        InstructionTemplate template = subject.plainest();
        OpcodeFacts.Shape shape = shape(template);
        return shape.blocks()
                || (shape == OpcodeFacts.Shape.OTHER
                        && access(template) == Access.NONE
                        && subject.templates().size() > 1);
    }

    private OpcodeFacts.Shape shape(InstructionTemplate template) {
        if (template.opcode().is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return OpcodeFacts.Shape.BRANCH;
        }
        List<Variable> data = template.variables().stream()
                .filter(variable -> !isAddress(variable))
                .toList();
        if (data.isEmpty()
                || !template.context().equals(InstructionTemplate.Context.NONE)
                || companions(template) > 0
                || template.variables().stream()
                        .anyMatch(variable ->
                                variable.isFixed() && !variable.bank().isFlags())) {
            return OpcodeFacts.Shape.OTHER;
        }
        Access access = access(template);
        if (access != Access.NONE) {
            boolean moves = template.memory() != null
                    && access != Access.BOTH
                    && data.size() == 1
                    && !data.getFirst().isFixed()
                    && data.getFirst().reads() == (access == Access.STORE);
            return moves ? OpcodeFacts.Shape.PLAIN : OpcodeFacts.Shape.OTHER;
        }

        boolean unary = data.size() == 2
                && !data.getFirst().reads()
                && !data.getLast().writes()
                && data.getLast().takesResults()
                && data.getFirst().choices().equals(data.getLast().choices())
                && helpers.mode(template).isEmpty();
        return unary ? OpcodeFacts.Shape.UNARY : OpcodeFacts.Shape.PLAIN;
    }
}
