package dev.exegete.isa.x86;

import static dev.exegete.isa.x86.X86Emitter.RAX;
import static dev.exegete.isa.x86.X86Emitter.RCX;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemoryOperand;
import com.github.icedland.iced.x86.Register;
import dev.exegete.binary.Block;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Everything here leaves the flags alone: it adds with LEA, and tests with JRCXZ. */
record X86TraceCode(long data) implements TraceCode {
    /** Computed targets are found by their low 16 bits, in one of two tables. */
    private static final int BUCKETS = 1 << 16;

    private static final int WAYS = 2;
    private static final int PAGE = 4096;

    /** Where a translation keeps a register that it borrows. */
    long spill(int nth) {
        return data + (long) nth * Long.BYTES;
    }

    @Override
    public Map<Long, Long> start(long threadPointer) {
        return Map.of();
    }

    @Override
    public long missedTarget() {
        return spill(3);
    }

    private long destination() {
        return spill(4);
    }

    @Override
    public long logPointer() {
        return spill(5);
    }

    @Override
    public long lookupAt() {
        return data + PAGE;
    }

    /** The keys of a way, which are minus their targets. Its translations follow. */
    private long keys(int way) {
        return data + 2 * PAGE + 2L * way * BUCKETS * Long.BYTES;
    }

    @Override
    public int bucket(long target) {
        return (int) target & (BUCKETS - 1);
    }

    @Override
    public Map<Long, Long> remember(long target, long translation, int nth) {
        long key = keys(nth % WAYS) + (long) bucket(target) * Long.BYTES;
        return Map.of(key, -target, key + (long) BUCKETS * Long.BYTES, translation);
    }

    /** The target is in RAX, whose own value is in the first spill. */
    @Override
    public Bytes lookup() {
        var code = new X86Emitter(lookupAt()).store(spill(1), RCX);
        for (int way = 0; way < WAYS; way++) {
            long keys = keys(way);
            entry(code, keys).lea(RCX, X86Emitter.sum(RCX, RAX));
            unlessZero(code, () -> {
                entry(code, keys + (long) BUCKETS * Long.BYTES).store(destination(), RCX);
                restore(code).add(Instruction.create(Code.JMP_RM64, X86Emitter.absolute(destination())));
            });
        }
        return restore(code.store(missedTarget(), RAX)).add(Code.INT3).bytes();
    }

    /** Skips some code unless RCX is zero. */
    private static void unlessZero(X86Emitter code, Runnable skipped) {
        code.branch(Code.JRCXZ_REL8_64, code.here() + 2 + X86Emitter.JUMP_BYTES).skipIf(Code.JMP_REL32_64, skipped);
    }

    private static X86Emitter entry(X86Emitter code, long table) {
        return code.add(Instruction.create(
                        Code.MOVZX_R32_RM16, new ICRegister(Register.ECX), new ICRegister(Register.AX)))
                .load(RCX, new MemoryOperand(ICRegister.NONE, RCX, Long.BYTES, table, Long.BYTES));
    }

    X86Emitter restore(X86Emitter code) {
        return code.load(RCX, spill(1)).load(RAX, spill(0));
    }

    @Override
    public Block translate(Bytes program, long address, long at, LongPredicate leader, Recording record) {
        return new X86BlockTranslator(this, at, record).translate(program, address, leader);
    }

    @Override
    public Bytes jump(long from, long to) {
        return new X86Emitter(from).jump(to).bytes();
    }

    @Override
    public Bytes idleSlot() {
        return Bytes.ofHex("0f1f440000");
    }

    @Override
    public Bytes trapSlot() {
        return Bytes.ofHex("cccccccccc");
    }

    @Override
    public int trapBytes() {
        return 1;
    }

    @Override
    public Bytes guard(List<Long> sample, List<Long> unlike, long at, long back) {
        List<Integer> places = IntStream.range(0, sample.size())
                .filter(place -> X86ThreadCode.SAMPLED.get(place) != Register.RIP)
                .boxed()
                .sorted(Comparator.comparing(place -> sample.get(place).equals(unlike.get(place))))
                .toList();
        var code = new X86Emitter(at).add(Code.INT3).store(spill(0), RAX).store(spill(1), RCX);
        for (int place : places) {
            restore(code).lea(RCX, X86Emitter.at(new ICRegister(X86ThreadCode.SAMPLED.get(place)), 0));
            code.set(RAX, -sample.get(place)).lea(RCX, X86Emitter.sum(RCX, RAX));
            code.skipIf(Code.JRCXZ_REL8_64, () -> restore(code).jump(back));
        }
        return restore(code).jump(at).bytes();
    }
}
