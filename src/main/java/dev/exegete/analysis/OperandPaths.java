package dev.exegete.analysis;

import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.PathLatency;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the model's latency for a measured path, by finding its two ends among LLVM's reads and writes. */
public final class OperandPaths {

    private final Tables tables;
    private final Instruction instruction;
    private final List<Register> named;

    /** @param all the opcode's paths */
    public OperandPaths(Tables tables, Instruction instruction, List<PathLatency> all) {
        this.tables = tables;
        this.instruction = instruction;
        named = all.stream()
                .flatMap(path -> Stream.of(path.from().name(), path.to().name()))
                .distinct()
                .flatMap(name -> tables.findRegister(name).stream())
                .toList();
    }

    List<Expectation> expected(PathLatency path) {
        SchedClass model = instruction.resolution().described();
        if (model == null || !path.kind().isBetweenRegisters()) {
            return List.of();
        }
        Opcode opcode = instruction.opcode();
        List<Integer> reads = reads(path);
        List<Integer> writes = writes(path);
        if (writes.isEmpty()) {
            // An output that LLVM does not list has no write of its own.
            int unlisted = Math.max(
                    model.latencies().size(),
                    opcode.outputs() + opcode.implicitWrites().size());
            return reads.isEmpty() ? Expectation.slowestWrite(model) : expected(model, reads, List.of(unlisted), false);
        }
        boolean feedsItself = path.trial().evidence().stream().limit(1).allMatch(loop -> loop.helperHigh() == 0);
        return expected(model, reads, writes, feedsItself);
    }

    /** The numbers of the reads that a path may start at; none if LLVM does not list its input. */
    public List<Integer> reads(PathLatency path) {
        Opcode opcode = instruction.opcode();
        int inputs = opcode.operands().size() - opcode.outputs();
        return path.from().operand() == null
                ? implicit(path.from().name(), opcode.implicitReads(), inputs)
                : within(path.from().operand() - opcode.outputs(), inputs);
    }

    /** The same for the writes that it may end at. */
    public List<Integer> writes(PathLatency path) {
        Opcode opcode = instruction.opcode();
        return path.to().operand() == null
                ? implicit(path.to().name(), opcode.implicitWrites(), opcode.outputs())
                : within(path.to().operand(), opcode.outputs());
    }

    /** Without a helper in the chain, each copy reads what the one before it wrote, and forwarding between the two applies. */
    private static List<Expectation> expected(
            SchedClass model, List<Integer> reads, List<Integer> writes, boolean feedsItself) {
        List<Expectation> expected = new ArrayList<>();
        for (int write : writes) {
            if (reads.isEmpty()) {
                model.latency(write)
                        .ifPresent(
                                cycles -> expected.add(new Expectation(cycles, new Comparison.Between(null, write))));
            }
            for (int read : reads) {
                model.latency(read, write, feedsItself ? model.writeKind(write) : SchedClass.ANY_WRITE)
                        .ifPresent(
                                cycles -> expected.add(new Expectation(cycles, new Comparison.Between(read, write))));
            }
        }
        return expected;
    }

    private static List<Integer> within(int index, int count) {
        return index >= 0 && index < count ? List.of(index) : List.of();
    }

    /** A name that is no register, as that of a flag, stands for the implicit operands that no path names. */
    private List<Integer> implicit(String name, List<Register> registers, int first) {
        Predicate<Register> meant = tables.findRegister(name)
                .<Predicate<Register>>map(register -> register::overlaps)
                .orElse(register -> !register.overlapsAny(named));
        return IntStream.range(0, registers.size())
                .filter(i -> meant.test(registers.get(i)))
                .mapToObj(i -> first + i)
                .toList();
    }
}
