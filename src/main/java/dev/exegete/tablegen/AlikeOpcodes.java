package dev.exegete.tablegen;

import dev.exegete.llvm.Opcode;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.GeneratedModel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Opcodes that model.td cannot tell apart without an InstRW, and need not.
 *
 * @param lists the SchedRW lists that they may have
 */
record AlikeOpcodes(List<TargetWrites.SchedRw> lists, OperandSlots slots, WantedClass wanted, List<Member> members) {
    /** An opcode that is this share of all instructions counts twice as much as one that is never seen. */
    private static final double NOTICEABLE = 1e-5;

    /** What a class counts that LLVM's model has an InstRW for, beside one that was measured. */
    private static final double OF_BASE = 0.1;

    /** Enough to decide a write that no measured opcode has, and no other. */
    private static final double FAINT = 1e-4;

    /**
     * One opcode.
     *
     * @param share of all the instructions in some programs
     * @param interest what its class counts, whatever its share; 0 if it is not worth a place in an InstRW
     */
    record Member(String name, boolean measured, boolean touchesMemory, double share, double interest) {
        double weight() {
            return interest * (1 + share / NOTICEABLE);
        }

        /** Less than its weight, since one common opcode makes a shorter InstRW than the many that share its write. */
        double vote() {
            return measured ? 1 + Math.sqrt(share / NOTICEABLE) / 4 : FAINT;
        }
    }

    private record Key(List<TargetWrites.SchedRw> lists, OperandSlots slots, WantedClass wanted) {}

    static List<AlikeOpcodes> of(
            GeneratedModel model, List<Opcode> opcodes, TargetWrites target, Map<String, Double> shares) {
        Map<Key, List<Member>> groups = new LinkedHashMap<>();
        for (Opcode opcode : opcodes) {
            Assignment assignment = model.opcodes().get(opcode.name());
            if (assignment != null) {
                OperandSlots slots = OperandSlots.of(opcode);
                double share = shares.getOrDefault(opcode.name(), 0.0);
                var key = new Key(target.candidates(opcode.id()), slots, WantedClass.of(model, assignment, slots));
                boolean listless =
                        key.lists.stream().anyMatch(list -> list.writes().isEmpty());
                // A compiler's form, such as ADDSSrr, runs as the one that was measured, ADDSSrr_Int.
                double interest =
                        switch (assignment.origin()) {
                            case MEASURED -> 1;
                            case KIN ->
                                share > 0
                                                || String.valueOf(assignment.similar())
                                                        .startsWith(opcode.name())
                                        ? 1
                                        : 0;
                            case BASE -> target.isOverridden(opcode.id()) ? OF_BASE : 0;
                        };
                groups.computeIfAbsent(key, _ -> new ArrayList<>())
                        .add(new Member(
                                opcode.name(),
                                assignment.origin() == Assignment.Origin.MEASURED,
                                opcode.touchesMemory(),
                                share,
                                listless ? Math.max(interest, OF_BASE) : interest));
            }
        }
        return groups.entrySet().stream()
                .map(each -> new AlikeOpcodes(
                        each.getKey().lists, each.getKey().slots, each.getKey().wanted, each.getValue()))
                .toList();
    }

    /** Whether they may have no list, so that a complete model needs an InstRW for them. */
    boolean listless() {
        return lists.stream().anyMatch(list -> list.writes().isEmpty());
    }

    int measured() {
        return (int) members.stream().filter(Member::measured).count();
    }

    /** Their say in each of their lists. */
    double vote() {
        return members.stream().mapToDouble(Member::vote).sum() / lists.size();
    }
}
