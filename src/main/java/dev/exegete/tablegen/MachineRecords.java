package dev.exegete.tablegen;

import dev.exegete.llvm.Scheduling;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.ModelSettings;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The records of model.td for the core as a whole. What was not measured is as the base sets it. */
final class MachineRecords {
    private final GeneratedModel model;
    private final ModelSettings base;
    private final Resources baseResources;

    MachineRecords(GeneratedModel model, Scheduling base) {
        this.model = model;
        this.base = base.settings();
        baseResources = new Resources(base.resources());
    }

    /** {@code loadLatency} is that of the plain integer loads, if they were measured. */
    String machine(OptionalInt loadLatency) {
        String load = loadLatency.isPresent()
                ? field("LoadLatency", loadLatency.getAsInt(), true)
                : field("LoadLatency", CoreProperty.LOAD_LATENCY);
        return Records.def(
                ModelText.PREFIX + "Model",
                "SchedMachineModel {\n"
                        + field("IssueWidth", CoreProperty.DISPATCH_WIDTH)
                        + field("MicroOpBufferSize", CoreProperty.REORDER_BUFFER)
                        + field("LoopMicroOpBufferSize", base.loopBuffer(), false)
                        + load
                        + field("HighLatency", base.highLatency(), false)
                        + field("MispredictPenalty", CoreProperty.MISPREDICT_PENALTY)
                        + field("PostRAScheduler", base.postRaScheduler(), false)
                        + (base.intervals() ? field("EnableIntervals", true, false) : "")
                        + Records.let("CompleteModel", true)
                        + "}");
    }

    private boolean isMeasured(CoreProperty property) {
        return model.core().stream().anyMatch(figure -> figure.property() == property && !figure.isOfBase());
    }

    private String field(String name, CoreProperty property) {
        return field(name, model.whole(property), isMeasured(property));
    }

    private String field(String name, Object value, boolean measured) {
        return Records.let(name, value).stripTrailing() + origin(measured);
    }

    private String origin(boolean measured) {
        return " " + Records.comment(measured ? "Measured." : "As in " + model.cpu() + ".");
    }

    String resources() {
        List<Resource> resources = new ArrayList<>(model.resources());
        Map<String, Integer> buffers = new HashMap<>();
        boolean measured = isMeasured(CoreProperty.SCHEDULER);
        if (measured) {
            buffers.put(GeneratedModel.SCHEDULER, model.whole(CoreProperty.SCHEDULER));
        } else {
            baseResources.all().forEach(theirs -> keepBuffer(theirs, resources, buffers));
        }
        StringBuilder text = new StringBuilder();
        for (Resource resource : resources) {
            String kind = resource.members().isEmpty()
                    ? "ProcResource<" + resource.units()
                    : "ProcResGroup<" + ModelText.prefixed(resource.members());
            Integer buffer = buffers.get(resource.name());
            String head = "def " + ModelText.PREFIX + resource.name() + " : " + kind;
            text.append(
                    buffer == null
                            ? Records.wrapped(head + ">;")
                            : Records.wrapped(head + "> {") + field("BufferSize", buffer, measured) + "}\n");
        }
        return text.toString();
    }

    /** Puts a buffer of the base on the ports that stand for those behind it, in a new group if none has just those. */
    private void keepBuffer(Resource theirs, List<Resource> resources, Map<String, Integer> buffers) {
        int size = base.buffers().getOrDefault(theirs.name(), -1);
        if (size < 0 || theirs.name().equals(base.loadQueue()) || theirs.name().equals(base.storeQueue())) {
            return;
        }
        Resources own = new Resources(resources);
        Set<String> ports = new TreeSet<>();
        model.baseResources().forEach((name, here) -> {
            if (baseResources.countsAgainst(name, theirs.name())) {
                ports.addAll(own.ports(here));
            }
        });
        Optional<String> same = resources.stream()
                .map(Resource::name)
                .filter(name -> own.ports(name).equals(ports))
                .findFirst();
        ports.retainAll(own.ports(GeneratedModel.SCHEDULER));
        if (same.isPresent()) {
            buffers.merge(same.get(), size, Math::max);
        } else if (ports.size() > 1 && resources.size() < GeneratedModel.MOST_RESOURCES) {
            String name = withoutPrefix(theirs.name()) + "Scheduler";
            resources.add(new Resource(name, ports.size(), List.copyOf(ports), null));
            buffers.put(name, size);
        }
    }

    /** A name of the base without what all of its resources start with. */
    private String withoutPrefix(String name) {
        String prefix = StringUtils.getCommonPrefix(
                baseResources.all().stream().map(Resource::name).toArray(String[]::new));
        return name.startsWith(prefix) ? name.substring(prefix.length()) : name;
    }

    /** The queues, the retire unit and the register files. */
    String buffers() {
        StringBuilder text = new StringBuilder();
        text.append(queue(GeneratedModel.LOAD_QUEUE, CoreProperty.LOAD_QUEUE, base.loadQueue()));
        text.append(queue(GeneratedModel.STORE_QUEUE, CoreProperty.STORE_QUEUE, base.storeQueue()));
        boolean entries = isMeasured(CoreProperty.REORDER_BUFFER);
        boolean width = isMeasured(CoreProperty.RETIRE_WIDTH);
        if (width || base.retireBuffer() > 0) {
            String part = width ? "width" : "size";
            text.append("def : RetireControlUnit<")
                    .append(
                            entries || base.retireBuffer() == 0
                                    ? model.whole(CoreProperty.REORDER_BUFFER)
                                    : base.retireBuffer())
                    .append(", ")
                    .append(width ? model.whole(CoreProperty.RETIRE_WIDTH) : base.retireWidth())
                    .append(">;")
                    .append(entries == width ? origin(width) : " " + Records.comment("The " + part + " is measured."));
        }
        for (ModelSettings.RegisterFile file : base.registerFiles()) {
            List<ModelSettings.Cost> costs = file.costs();
            List<Object> arguments = List.of(
                    file.registers(),
                    costs.stream().map(ModelSettings.Cost::registerClass).toList(),
                    costs.stream().map(ModelSettings.Cost::registers).toList(),
                    costs.stream().map(ModelSettings.Cost::eliminatesMoves).toList(),
                    file.movesPerCycle(),
                    file.zeroMovesOnly());
            String body = "RegisterFile<" + StringUtils.join(arguments, ", ") + ">;";
            text.append(Records.wrapped(Records.def(ModelText.PREFIX + withoutPrefix(file.name()), body))
                            .stripTrailing())
                    .append(origin(false));
        }
        return text.toString();
    }

    private String queue(String kind, CoreProperty property, @Nullable String ofBase) {
        boolean measured = isMeasured(property);
        int size = measured ? model.whole(property) : base.buffers().getOrDefault(Objects.toString(ofBase, ""), 0);
        String name = ModelText.PREFIX + kind;
        return size <= 0
                ? ""
                : Records.def(name, "ProcResource<1> {\n" + field("BufferSize", size, measured) + "}") + "def : " + kind
                        + "<" + name + ">;\n";
    }
}
