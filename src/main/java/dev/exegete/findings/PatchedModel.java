package dev.exegete.findings;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.ProcessorModel;
import dev.exegete.llvm.Amended;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import dev.exegete.tablegen.TargetWrites.SchedRw;
import dev.exegete.tablegen.WriteResources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A model with some edits, which gives each instruction the class that TableGen would. */
final class PatchedModel {
    /** Above the number of any class of LLVM's. */
    private static final int FIRST_NEW_CLASS = 1 << 20;

    /** What all patches of one model share. */
    private record Base(ProcessorModel model, WriteLists lists, Map<Draft, Integer> numbers) {}

    /** The machine's resources and width, with the pressures that were worked out on them. */
    private record Core(Resources resources, int width, Map<List<ResourceUse>, Map<String, Double>> pressures) {}

    private final Base base;
    private final Core core;
    private final Map<String, Edit.WriteRes> writes;
    private final Map<String, Edit.InstRw> overrides;

    private PatchedModel(Base base, Core core, Map<String, Edit.WriteRes> writes, Map<String, Edit.InstRw> overrides) {
        this.base = base;
        this.core = core;
        this.writes = writes;
        this.overrides = overrides;
    }

    /** With no edit yet. */
    static PatchedModel of(ProcessorModel model) {
        return new PatchedModel(
                new Base(model, new WriteLists(model), new HashMap<>()),
                new Core(model.resources(), model.issueWidth(), new HashMap<>()),
                Map.of(),
                Map.of());
    }

    PatchedModel with(List<? extends Edit> edits) {
        Core next = core;
        Map<String, Edit.WriteRes> nextWrites = new HashMap<>(writes);
        Map<String, Edit.InstRw> nextOverrides = new HashMap<>(overrides);
        for (Edit edit : edits) {
            switch (edit) {
                case Edit.Units(String resource, int units) ->
                    next = new Core(resized(next.resources(), resource, units), next.width(), new HashMap<>());
                case Edit.Setting(String field, int value) -> {
                    if (field.equals(Edit.Setting.ISSUE_WIDTH)) {
                        next = new Core(next.resources(), value, next.pressures());
                    }
                }
                case Edit.WriteRes write -> nextWrites.put(write.write(), write);
                case Edit.InstRw override -> override.opcodes().forEach(opcode -> nextOverrides.put(opcode, override));
            }
        }
        return new PatchedModel(base, next, nextWrites, nextOverrides);
    }

    /** With the edits of its resources and settings alone. */
    PatchedModel coreOnly() {
        return new PatchedModel(base, core, Map.of(), Map.of());
    }

    /** A group loses its last members, or gets new ones, which every group around it gets too. */
    private static Resources resized(Resources resources, String name, int units) {
        List<String> members = resources.find(name).orElseThrow().members();
        List<String> added = IntStream.range(members.size(), members.isEmpty() ? 0 : units)
                .mapToObj(unit -> name + "Unit" + unit)
                .toList();
        List<Resource> all = new ArrayList<>();
        for (Resource each : resources.all()) {
            List<String> grown =
                    Stream.concat(each.members().stream(), added.stream()).toList();
            if (each.name().equals(name)) {
                all.add(new Resource(name, units, grown.stream().limit(units).toList(), each.parent()));
            } else if (!added.isEmpty() && each.members().containsAll(members)) {
                all.add(new Resource(each.name(), grown.size(), grown, each.parent()));
            } else {
                all.add(each);
            }
        }
        added.forEach(unit -> all.add(new Resource(unit, 1, List.of(), null)));
        return new Resources(all);
    }

    ProcessorModel base() {
        return base.model();
    }

    WriteLists lists() {
        return base.lists();
    }

    Resources resources() {
        return core.resources();
    }

    int width() {
        return core.width();
    }

    Amended mca(boolean hooks) {
        return new Amended(base().llvm(), width(), resources().all(), hooks);
    }

    boolean overrides(String opcode) {
        return overrides.containsKey(opcode);
    }

    Map<String, Double> pressure(List<ResourceUse> declared) {
        return core.pressures().computeIfAbsent(declared, core.resources()::pressure);
    }

    /** The numbers of an instruction's class, if the model describes it. */
    Optional<Draft> draft(Instruction instruction) {
        Edit.InstRw override = overrides.get(instruction.opcode().name());
        return Optional.ofNullable(instruction.resolution().described())
                .map(own -> override == null ? withWrites(instruction, own) : override.draft(instruction.inst()));
    }

    private Draft withWrites(Instruction instruction, SchedClass own) {
        Draft draft = Draft.of(own, base.model().declared(own));
        if (writes.isEmpty()) {
            return draft;
        }
        List<String> names = lists().sure(instruction).map(SchedRw::writes).orElse(List.of());
        for (int write = 0; write < names.size(); write++) {
            for (String part : lists().parts(names.get(write))) {
                Edit.WriteRes edit = writes.get(part);
                draft = edit == null ? draft : draft.changed(write, edit.before(), edit.after());
            }
        }
        return draft;
    }

    Instruction applied(Instruction own) {
        return described(own)
                .map(next ->
                        new Resolution(next.id(), next.name(), own.resolution().variant(), next))
                .map(resolution -> new Instruction(own.inst(), own.opcode(), resolution))
                .orElse(own);
    }

    /** The instruction's class as LLVM would store it. An override takes no part in forwarding between particular writes and reads. */
    Optional<SchedClass> described(Instruction instruction) {
        SchedClass own = instruction.resolution().described();
        if (own == null) {
            return Optional.empty();
        }
        Draft draft = draft(instruction).orElseThrow();
        WriteResources used = draft.resources();
        if (overrides(instruction.opcode().name())) {
            List<SchedClass.ReadAdvance> advances = new TreeMap<>(
                            draft.latencies().advances())
                    .entrySet().stream()
                            .map(each ->
                                    new SchedClass.ReadAdvance(each.getKey(), SchedClass.ANY_WRITE, each.getValue()))
                            .toList();
            int id = base.numbers()
                    .computeIfAbsent(
                            draft.bare(), _ -> FIRST_NEW_CLASS + base.numbers().size());
            return Optional.of(new SchedClass(
                    id,
                    null,
                    used.uops(),
                    draft.latencies().writes(),
                    resources().storedIntervals(used.uses()),
                    List.of(),
                    advances,
                    width()));
        }
        boolean sameUses = resources() == base.model().resources()
                && used.uses().equals(base.model().declared(own));
        return Optional.of(new SchedClass(
                own.id(),
                own.name(),
                used.uops(),
                own.latencies().isEmpty() ? List.of() : draft.latencies().writes(),
                sameUses ? own.resources() : resources().storedIntervals(used.uses()),
                own.writeKinds(),
                own.advances(),
                width()));
    }
}
