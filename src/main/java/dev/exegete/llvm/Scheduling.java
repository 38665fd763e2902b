package dev.exegete.llvm;

import dev.exegete.scheduling.ClassTables;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.ModelSettings;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The scheduling model of one subtarget. */
public final class Scheduling {
    private static final Resolution NONE = new Resolution(0, null, false, null);
    private final Llvm llvm;
    private final Bridge bridge;

    Scheduling(Llvm llvm, Bridge bridge) {
        this.llvm = llvm;
        this.bridge = bridge;
    }

    /** In the model's order, which numbers them from 1. */
    public List<Resource> resources() {
        Wire.In in = bridge.call(Bridge.Call.RESOURCES, new Wire.Out());
        return in.list(() -> new Resource(in.text(), in.integer(), in.list(in::text), name(in)));
    }

    /** What the model says of the core as a whole; LLVM's defaults where there is no model. */
    public Map<CoreProperty, Integer> pipeline() {
        Wire.In in = bridge.call(Bridge.Call.PIPELINE, new Wire.Out());
        return Map.of(
                CoreProperty.DISPATCH_WIDTH, in.integer(),
                CoreProperty.REORDER_BUFFER, in.integer(),
                CoreProperty.LOAD_LATENCY, in.integer(),
                CoreProperty.MISPREDICT_PENALTY, in.integer());
    }

    /** The CPUs that have this very model, this one among them. */
    public List<String> sharedBy() {
        Wire.In in = bridge.call(Bridge.Call.SHARING, new Wire.Out());
        return in.whileFlagged(in::text);
    }

    Wire.In amended(Wire.Out request) {
        return bridge.call(Bridge.Call.AMENDED, request);
    }

    public ModelSettings settings() {
        Wire.In in = bridge.call(Bridge.Call.SETTINGS, new Wire.Out());
        return new ModelSettings(
                in.integer(),
                in.integer(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.list(() -> Map.entry(in.text(), in.integer())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                in.integer(),
                in.integer(),
                name(in),
                name(in),
                in.list(() -> new ModelSettings.RegisterFile(
                        in.text(),
                        in.integer(),
                        in.list(() -> new ModelSettings.Cost(in.text(), in.integer(), in.flag())),
                        in.integer(),
                        in.flag())));
    }

    /** What the model's predicates take an instruction for. */
    public record Idiom(boolean zero, boolean breaksDependency, boolean eliminableMove) {}

    public List<Idiom> idioms(List<Inst> insts) {
        return llvm.each(
                Bridge.Call.IDIOMS,
                insts,
                in -> new Idiom(in.flag(), in.flag(), in.flag()),
                _ -> new Idiom(false, false, false));
    }

    public ClassTables classTables() {
        Wire.In in = bridge.call(Bridge.Call.CLASS_TABLES, new Wire.Out());
        List<String> names = in.list(in::text);
        return new ClassTables(names, in.list(in::integer), in.list(() -> readTable(names.size(), in)));
    }

    private static ClassTables.Table readTable(int classes, Wire.In in) {
        int width = in.integer();
        List<SchedClass> rows = new ArrayList<>();
        List<Integer> rowOf = in.repeat(classes, () -> {
            int row = in.integer();
            if (row == rows.size()) {
                rows.add(readClass(0, null, width, in));
            }
            return row;
        });
        return new ClassTables.Table(rowOf, rows);
    }

    /** The class of each instruction. The bridge describes a class only the first time that a reply has it. */
    public List<Resolution> resolve(List<Inst> insts) {
        Map<Integer, Resolution> seen = new HashMap<>();
        int width = llvm.tables().issueWidth().orElse(0);
        return llvm.each(
                Bridge.Call.SCHEDULE,
                insts,
                in -> {
                    int id = in.integer();
                    boolean variant = in.flag();
                    if (in.flag()) {
                        String name = name(in);
                        seen.put(
                                id,
                                new Resolution(id, name, variant, in.flag() ? readClass(id, name, width, in) : null));
                    }
                    Resolution known = seen.getOrDefault(id, NONE);
                    return new Resolution(id, known.name(), variant, known.described());
                },
                _ -> NONE);
    }

    List<Optional<SchedClass>> classes(List<Inst> insts) {
        return resolve(insts).stream()
                .map(found -> Optional.ofNullable(found.described()))
                .toList();
    }

    private static SchedClass readClass(int id, @Nullable String name, int width, Wire.In in) {
        return new SchedClass(
                id,
                name,
                in.integer(),
                in.list(in::integer),
                in.list(() -> new SchedClass.ResourceUse(in.text(), in.integer(), in.integer(), in.integer())),
                in.list(in::integer),
                in.list(() -> new SchedClass.ReadAdvance(in.integer(), in.integer(), in.integer())),
                width);
    }

    private static @Nullable String name(Wire.In in) {
        String name = in.text();
        return name.isEmpty() ? null : name;
    }
}
