package dev.exegete.ports;

import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Status;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.snippet.MixSnippetGenerator;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Profile} from a template and its result. */
public final class Profiles {
    private static final int RANK_STEP = 1000;

    /** The sixth root of two: rates of a class agree within this factor, and simple fractions lie clear of the steps. */
    private static final double RATE_STEP = Math.pow(2, 1.0 / 6);

    private final Helpers helpers;
    private final MixSnippetGenerator mixes;

    public Profiles(Helpers helpers) {
        this.helpers = helpers;
        this.mixes = new MixSnippetGenerator(helpers, 0);
    }

    /** Empty without a throughput, by which all experiments are sized. */
    public Optional<Profile> of(RunnableOpcode subject, OpcodeResult result, Optional<SchedClass> model) {
        InstructionTemplate template = subject.templates().getFirst();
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
        return Optional.of(new Profile(
                result.key(),
                shape(template),
                access(template),
                template.memory() != null,
                rate.cycles(),
                exact,
                latency,
                recurrence,
                new Profile.Paths(
                        span(slowest(
                                paths,
                                PathKind.REGISTER,
                                path -> path.trial()
                                        .withoutConvention()
                                        .trusted()
                                        .filter(known -> !known.upperBound())
                                        .isPresent())),
                        span(address),
                        paths.stream()
                                .flatMap(path -> path.trial().withoutConvention().trusted().stream())
                                .mapToDouble(CycleEstimate::high)
                                .max()
                                .orElse(0)),
                family(template, result, rate, model),
                access(template) == PortMap.Access.NONE
                        ? Optional.empty()
                        : helpers.registerForm(template.opcode().name()),
                mixes.companions(template),
                helpers.mode(template),
                vectorBytes(template),
                rank));
    }

    private static Optional<CycleEstimate> slowest(
            List<PathLatency> paths, PathKind kind, Predicate<PathLatency> which) {
        return paths.stream()
                .filter(path -> path.kind() == kind && which.test(path))
                .flatMap(path -> path.trial().withoutConvention().trusted().stream())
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
                        mixes.companions(template),
                        vectorBytes(template),
                        Math.round(Math.log(rate.cycles()) / Math.log(RATE_STEP)),
                        latency == null ? 0 : Math.round(latency.cycles()))
                .toString();
    }

    private static int vectorBytes(InstructionTemplate template) {
        return template.variables().stream()
                .mapToInt(variable -> variable.bank().wideBytes())
                .max()
                .orElse(0);
    }

    private static PortMap.Access access(InstructionTemplate template) {
        InstructionTemplate.Memory memory = template.memory();
        if (memory != null) {
            return PortMap.Access.of(memory.reads(), memory.writes());
        }
        var marked = PortMap.Access.of(
                template.opcode().is(Opcode.Trait.LOADS), template.opcode().is(Opcode.Trait.STORES));
        // LLVM leaves both marks off some instructions that have other side effects.
        return marked == PortMap.Access.NONE && template.variables().stream().anyMatch(Profiles::isAddress)
                ? PortMap.Access.BOTH
                : marked;
    }

    static boolean isAddress(Variable variable) {
        return variable.role() == Variable.Role.ADDRESS || variable.role() == Variable.Role.POINTER;
    }

    /** Whether a survey has a use for the opcode: as a blocker, or as a divider, whose variants differ in their values. */
    public boolean mayBlock(RunnableOpcode subject) {
        InstructionTemplate template = subject.templates().getFirst();
        Profile.Shape shape = shape(template);
        return shape.blocks()
                || (shape == Profile.Shape.OTHER
                        && access(template) == PortMap.Access.NONE
                        && subject.templates().size() > 1);
    }

    private Profile.Shape shape(InstructionTemplate template) {
        if (template.opcode().is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return Profile.Shape.BRANCH;
        }
        List<Variable> data = template.variables().stream()
                .filter(variable -> !isAddress(variable))
                .toList();
        if (data.isEmpty()
                || !template.context().equals(InstructionTemplate.Context.NONE)
                || mixes.companions(template) > 0
                || template.variables().stream()
                        .anyMatch(variable ->
                                variable.isFixed() && !variable.bank().isFlags())) {
            return Profile.Shape.OTHER;
        }
        PortMap.Access access = access(template);
        if (access != PortMap.Access.NONE) {
            boolean moves = template.memory() != null
                    && access != PortMap.Access.BOTH
                    && data.size() == 1
                    && !data.getFirst().isFixed()
                    && data.getFirst().reads() == (access == PortMap.Access.STORE);
            return moves ? Profile.Shape.PLAIN : Profile.Shape.OTHER;
        }

        boolean unary = data.size() == 2
                && !data.getFirst().reads()
                && !data.getLast().writes()
                && data.getLast().takesResults()
                && data.getFirst().choices().equals(data.getLast().choices())
                && helpers.mode(template).isEmpty();
        return unary ? Profile.Shape.UNARY : Profile.Shape.PLAIN;
    }
}
