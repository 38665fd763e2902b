package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The changes that would mend LLVM's own model: a fix to a class where all its opcodes agree, and otherwise overrides. */
final class Patch {
    /** The name of a class that is one SchedWrite and some reads. Those of read-modify-writes are sequences of others. */
    private static final Pattern ONE_WRITE = Pattern.compile("(Write(?:(?!RMW)[A-Za-z0-9])+)(?:_Read\\w+)?");

    private final ProcessorModel model;
    private final ComparedOpcodes collected;
    private final Map<Integer, OpcodeGroups> behaviours;
    private final Drafts drafts;

    Patch(ProcessorModel model, ComparedOpcodes collected, Map<Integer, OpcodeGroups> behaviours) {
        this.model = model;
        this.collected = collected;
        this.behaviours = behaviours;
        this.drafts = new Drafts(model, collected);
    }

    /** {@code wrong} are the classes with a mismatch, in the order that their hunks should have. */
    String of(List<Integer> wrong) {
        boolean named = collected.classes().values().stream().anyMatch(each -> each.name() != null);
        StringBuilder text = new StringBuilder(
                Drafts.comment("A patch to the model of " + model.llvm().cpu() + " in LLVM "
                                + model.llvm().host().llvmVersion() + ", the costliest first.")
                        + Drafts.comment(
                                "It goes inside the model's \"let SchedModel = ... in\" block. A WriteRes replaces the one that is there,")
                        + Drafts.comment("and an opcode leaves any InstRW that it is in.")
                        + (named
                                ? ""
                                : Drafts.comment(
                                        "This LLVM has no names for classes, so all hunks are overrides; Debian's has, with LLVM_CONFIG=llvm-config-22.")));
        List<String> byHand = new ArrayList<>();
        int hunks = 0;
        for (int id : wrong) {
            SchedClass described = requireNonNull(collected.classes().get(id));
            Map<Draft, List<OpcodeReport>> needed = Draft.of(
                    model,
                    collected,
                    described,
                    requireNonNull(behaviours.get(id)).wrong());
            for (var each : needed.entrySet()) {
                Draft draft = each.getKey();
                if (draft.variant() || draft.changesNothing(model, described)) {
                    byHand.add(evidence(each.getValue()));
                    continue;
                }
                Optional<String> write = needed.size() == 1 ? ownWrite(described, draft) : Optional.empty();
                text.append('\n')
                        .append(evidence(each.getValue()))
                        .append(
                                write.isPresent()
                                        ? "def : WriteRes<" + write.get() + ", "
                                                + Drafts.body(
                                                        draft.latencies()
                                                                .writes()
                                                                .getFirst(),
                                                        draft.resources())
                                        : drafts.records("Patch" + ++hunks, draft, described, each.getValue()));
            }
        }
        return text
                + (byHand.isEmpty()
                        ? ""
                        : "\n"
                                + Drafts.comment(
                                        "Left out, since the class depends on the operands or no number of it is plainly at fault:")
                                + String.join("", byHand));
    }

    private static String evidence(List<OpcodeReport> opcodes) {
        OpcodeReport first = opcodes.getFirst();
        return Drafts.comment(first.name() + (opcodes.size() > 1 ? " and " + (opcodes.size() - 1) + " more" : "") + ": "
                + first.worst().sentence());
    }

    /**
     * The SchedWrite to change, if no opcode that may have it needs anything else. Other models' overrides split classes and hide
     * their writes, so a class of another name with the same numbers may have it too.
     */
    private Optional<String> ownWrite(SchedClass described, Draft draft) {
        Matcher name = ONE_WRITE.matcher(Objects.requireNonNullElse(described.name(), ""));
        if (!name.matches()
                || draft.latencies().writes().size() > 1
                || !draft.latencies()
                        .advances()
                        .equals(DraftedLatencies.of(described, List.of()).advances())) {
            return Optional.empty();
        }
        boolean contested = collected.classes().values().stream().anyMatch(other -> {
            String otherName = Objects.requireNonNullElse(other.name(), "");
            boolean agrees =
                    !requireNonNull(behaviours.get(other.id())).agreeing().isEmpty();
            return other.id() == described.id()
                    ? agrees
                    : List.of(otherName.split("_", -1)).contains(name.group(1))
                            || (agrees
                                    && !otherName.startsWith("Write")
                                    && other.latencies().equals(described.latencies())
                                    && other.resources().equals(described.resources()));
        });
        return Optional.of(name.group(1)).filter(_ -> !contested);
    }
}
