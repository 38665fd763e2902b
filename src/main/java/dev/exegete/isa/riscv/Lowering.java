package dev.exegete.isa.riscv;

import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.RegisterClass;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a vector pseudo's operands become those of its real opcode. Both have their sources in one order. The pseudo adds
 * a value for the destination's untouched elements, and ends in a rounding mode, AVL, SEW and a policy, most of which
 * it may lack.
 *
 * @param sources for each of the real operands, the place of the pseudo's; -1 for a mask that is not used
 * @param controls the places of the pseudo's operands that go into CSRs
 */
record Lowering(List<Integer> sources, Map<Control, Integer> controls) {
    enum Control {
        ROUNDING,
        LENGTH,
        WIDTH,
        POLICY
    }

    static Lowering of(Opcode pseudo, Opcode real, boolean tied) {
        Deque<Integer> inputs = IntStream.range(
                        pseudo.outputs(), pseudo.operands().size())
                .filter(i -> !(pseudo.operands().get(i) instanceof Opcode.OperandType.Tied))
                .boxed()
                .collect(Collectors.toCollection(ArrayDeque::new));
        List<Integer> sources = new ArrayList<>();
        for (Opcode.OperandType type : real.operands()) {
            if (sources.size() < real.outputs() + (tied ? 1 : 0) || type instanceof Opcode.OperandType.Tied) {
                sources.add(0);
            } else {
                sources.add(
                        isMask(type) && !isMask(pseudo.operands().get(inputs.getFirst())) ? -1 : inputs.removeFirst());
            }
        }
        Map<Control, Integer> controls = new EnumMap<>(Control.class);
        for (Control control : Control.values()) {
            boolean present = !inputs.isEmpty()
                    && switch (control) {
                        case ROUNDING ->
                            inputs.size() > 1
                                    && pseudo.operands().get(inputs.getFirst()) instanceof Opcode.OperandType.Unclassed;
                        case LENGTH -> inputs.size() > 1;
                        case WIDTH, POLICY -> true;
                    };
            if (present) {
                controls.put(control, inputs.removeFirst());
            }
        }
        return new Lowering(List.copyOf(sources), controls);
    }

    static boolean isMask(Opcode.OperandType type) {
        return type instanceof Opcode.OperandType.InClass(RegisterClass registers)
                && registers.members().size() == 1
                && registers.members().getFirst().name().equals("V0");
    }

    boolean has(Control control) {
        return controls.containsKey(control);
    }

    /** The real opcode's operands, or whatever stands for them. */
    <T> List<T> apply(List<T> operands, T noMask) {
        return sources.stream()
                .map(source -> source < 0 ? noMask : operands.get(source))
                .toList();
    }
}
