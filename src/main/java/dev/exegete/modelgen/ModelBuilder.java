package dev.exegete.modelgen;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.Rows;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.Status;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.BaseClasses;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds a model from a sweep. Every opcode gets a class from its own figures, from a similar opcode's, or from the base. */
public final class ModelBuilder {
    /**
     * A model, and what goes with it.
     *
     * @param evidence a row for each opcode
     * @param integerLoads the latency of the plain integer loads, if they were measured
     */
    public record Built(GeneratedModel model, Rows evidence, OptionalInt integerLoads) {}

    private static final List<String> COLUMNS =
            List.of("opcode", "origin", "kin", "class", "latencies_from", "uops_from", "resources_from");

    private final ProcessorModel base;
    private final Header header;
    private final Map<Behaviour, Integer> classes = new LinkedHashMap<>();
    private final Map<String, Assignment> assigned = new TreeMap<>();
    private final Map<String, List<String>> evidence = new HashMap<>();

    private ModelBuilder(ProcessorModel base, Header header) {
        this.base = base;
        this.header = header;
    }

    public static Built of(ProcessorModel base, Header header, List<OpcodeResult> results, Consumer<String> warn) {
        PossibleFigures.check(header);
        ModelBuilder builder = new ModelBuilder(base, header);
        try {
            return builder.build(builder.measured(results, warn));
        } catch (IllegalArgumentException e) {
            // The records of a model refuse what they cannot hold.
            throw new BadInputException("its figures give no model: " + e.getMessage(), e);
        }
    }

    private List<MeasuredOpcode> measured(List<OpcodeResult> results, Consumer<String> warn) {
        Map<String, MeasuredOpcode> measured = new TreeMap<>();
        int unknown = 0;
        for (OpcodeResult result : results) {
            PossibleFigures.check(result);
            if (result.status() == Status.MEASURED
                    && result.instance() != null
                    && result.selector() == null
                    && !result.throughputs().isEmpty()) {
                try {
                    Instruction instruction =
                            base.resolve(List.of(base.inst(result.instance()))).getFirst();
                    // A result may be that of another opcode which it runs as.
                    measured.merge(
                            instruction.opcode().name(),
                            MeasuredOpcode.of(base.llvm(), instruction, result, header.portMap()),
                            (old, next) -> next.name().equals(result.opcode()) ? next : old);
                } catch (BadInputException e) {
                    unknown++;
                }
            }
        }
        if (unknown > 0) {
            warn.accept(unknown + " opcodes from LLVM " + header.llvm() + " are unknown to this one, and are left out");
        }
        if (measured.isEmpty()) {
            warn.accept("the sweep has no measured opcode, so every class is that of LLVM's own model");
        }
        return List.copyOf(measured.values());
    }

    private Built build(List<MeasuredOpcode> measured) {
        List<CoreFigure> core =
                CoreParameters.of(header, base.llvm().scheduling().pipeline(), measured);
        List<Instruction> all =
                base.resolve(base.opcodes().stream().map(Opcode::example).toList());
        PortMap map = header.portMap();
        PortPlan plan = map != null
                ? PortPlan.of(map, base, measured)
                : BasePorts.plan(base, all, measured, CoreFigure.whole(core, CoreProperty.DISPATCH_WIDTH));
        var translated = new BaseClasses(base.resources(), new Resources(plan.resources()), plan.translation());
        var maker = new MeasuredClasses(base, plan, translated, core, measured);
        for (MeasuredOpcode opcode : measured) {
            MeasuredClasses.Classes own = maker.of(opcode, this::number);
            assigned.put(opcode.name(), own.assignment());
            evidence.put(opcode.name(), own.evidence());
        }
        assignUnmeasured(all, new SimilarOpcodes(measured), translated);
        var model = new GeneratedModel(
                GeneratedModel.FORMAT,
                base.llvm().tables().triple(),
                base.llvm().cpu(),
                header.mattr(),
                base.llvm().host().llvmVersion(),
                Objects.requireNonNullElse(header.cpu(), header.mcpu()),
                core,
                plan.resources(),
                plan.translation(),
                List.copyOf(classes.keySet()),
                assigned);
        return new Built(
                model,
                new Rows(COLUMNS, assigned.keySet().stream().map(this::row).toList()),
                CoreParameters.integerLoads(measured));
    }

    private void assignUnmeasured(List<Instruction> all, SimilarOpcodes similar, BaseClasses translated) {
        Map<Integer, Integer> fromBase = new HashMap<>();
        for (Instruction instruction : all) {
            String name = instruction.opcode().name();
            if (assigned.containsKey(name)) {
                continue;
            }
            SchedClass described = instruction.resolution().described();
            String other = similar.of(instruction).map(MeasuredOpcode::name).orElse(null);
            if (described != null && other != null) {
                int number = requireNonNull(assigned.get(other)).behaviour();
                assigned.put(name, new Assignment(number, Assignment.Origin.KIN, other, List.of()));
            } else if (described != null) {
                int number = fromBase.computeIfAbsent(described.id(), _ -> number(translated.of(described)));
                assigned.put(name, new Assignment(number, Assignment.Origin.BASE, null, List.of()));
            }
        }
    }

    private int number(Behaviour behaviour) {
        return classes.computeIfAbsent(behaviour, _ -> classes.size());
    }

    private List<String> row(String opcode) {
        Assignment assignment = requireNonNull(assigned.get(opcode));
        String similar = Objects.requireNonNullElse(assignment.similar(), "");
        Stream<String> own = Stream.of(opcode, assignment.origin().toString(), similar, "" + assignment.behaviour());
        return Stream.concat(own, evidence.getOrDefault(opcode, List.of("", "", "")).stream())
                .toList();
    }
}
