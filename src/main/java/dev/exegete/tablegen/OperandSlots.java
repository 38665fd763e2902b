package dev.exegete.tablegen;

import dev.exegete.llvm.Opcode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The writes and reads of a class that an opcode has operands for, numbered as in a {@link SchedClass}.
 *
 * @param outputs its explicit writes, for each of which a complete model must have a latency
 */
public record OperandSlots(int outputs, int writes, Set<Integer> reads) {
    public static OperandSlots of(Opcode opcode) {
        int inputs = opcode.operands().size() - opcode.outputs();
        Set<Integer> reads = IntStream.range(0, inputs + opcode.implicitReads().size())
                .filter(read -> read >= inputs
                        || !opcode.operands()
                                .get(opcode.outputs() + read)
                                .equals(new Opcode.OperandType.Unclassed(false)))
                .boxed()
                .collect(Collectors.toSet());
        return new OperandSlots(
                opcode.outputs(), opcode.outputs() + opcode.implicitWrites().size(), reads);
    }

    /** The same class in one form, without what makes no difference to such an opcode. */
    public ClassNumbers seen(ClassNumbers numbers) {
        List<Integer> latencies = new ArrayList<>();
        IntStream.range(0, writes).forEach(write -> latencies.add(numbers.latency(write)));
        if (!latencies.contains(numbers.latency())) {
            latencies.add(numbers.latency());
        }
        while (latencies.size() > Math.max(1, outputs)
                && latencies.getLast().equals(Collections.max(latencies.subList(0, latencies.size() - 1)))) {
            latencies.removeLast();
        }
        Map<Integer, Integer> advances = new HashMap<>(numbers.advances());
        advances.keySet().retainAll(reads);
        return new ClassNumbers(numbers.uops(), List.copyOf(latencies), advances, numbers.uses());
    }
}
