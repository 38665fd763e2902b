package dev.exegete;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfo;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.OpAccess;
import com.github.icedland.iced.x86.info.UsedRegister;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What x86-64 code costs, when repeated, on an ideal core that is four wide and has one multiplier. IMUL takes three
 * cycles, a load five, and anything else one. Dependences go through registers and flags, and are read from the bytes.
 */
final class IdealCore {
    static final int TICKS_PER_CYCLE = 12;
    static final int TICKS_PER_SLOT = TICKS_PER_CYCLE / 4;

    private static final int FLAGS = -1;

    /** A multiple of the passes that any ring in these tests takes to close. */
    private static final int PASSES = 12;

    private record Step(List<Integer> reads, List<Integer> writes, int cycles) {}

    private IdealCore() {}

    static int ticks(byte[] code) {
        List<Step> steps = new ArrayList<>();
        int multiplications = 0;
        Decoder decoder = new Decoder(Long.SIZE, new ByteArrayCodeReader(code));
        while (decoder.getIP() < code.length) {
            Instruction instruction = decoder.decode();
            steps.add(step(instruction));
            multiplications += instruction.getMnemonic() == Mnemonic.IMUL ? 1 : 0;
        }
        int chain = (cycles(steps, 2 * PASSES) - cycles(steps, PASSES)) * TICKS_PER_CYCLE / PASSES;
        return Math.max(chain, Math.max(steps.size() * TICKS_PER_SLOT, multiplications * TICKS_PER_CYCLE));
    }

    private static Step step(Instruction instruction) {
        InstructionInfo info = new InstructionInfoFactory().getInfo(instruction);
        List<Integer> reads = new ArrayList<>();
        List<Integer> writes = new ArrayList<>();
        for (UsedRegister used : info.getUsedRegisters()) {
            int register = Register.getFullRegister(used.getRegister());
            if (used.getAccess() != OpAccess.WRITE) {
                reads.add(register);
            }
            if (used.getAccess() != OpAccess.READ && used.getAccess() != OpAccess.COND_READ) {
                writes.add(register);
            }
        }
        if (instruction.getRflagsRead() != 0) {
            reads.add(FLAGS);
        }
        if (instruction.getRflagsModified() != 0) {
            writes.add(FLAGS);
        }
        if (instruction.getMnemonic() == Mnemonic.IMUL) {
            return new Step(reads, writes, 3);
        }
        return new Step(reads, writes, info.getUsedMemory().iterator().hasNext() ? 5 : 1);
    }

    /** When the last result of so many passes is ready. */
    private static int cycles(List<Step> steps, int passes) {
        Map<Integer, Integer> ready = new HashMap<>();
        int last = 0;
        for (int pass = 0; pass < passes; pass++) {
            for (Step step : steps) {
                int start = step.reads().stream()
                        .mapToInt(register -> ready.getOrDefault(register, 0))
                        .max()
                        .orElse(0);
                step.writes().forEach(register -> ready.put(register, start + step.cycles()));
                last = Math.max(last, start + step.cycles());
            }
        }
        return last;
    }
}
