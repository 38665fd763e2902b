package dev.exegete.isa.x86;

import static dev.exegete.isa.x86.X86Emitter.RAX;
import static dev.exegete.isa.x86.X86Emitter.RBX;
import static dev.exegete.isa.x86.X86Emitter.RCX;
import static dev.exegete.isa.x86.X86Emitter.RDI;
import static dev.exegete.isa.x86.X86Emitter.RDX;
import static dev.exegete.isa.x86.X86Emitter.RSI;
import static dev.exegete.isa.x86.X86Emitter.RSP;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemoryOperand;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.RflagsBits;
import com.github.icedland.iced.x86.enc.BlockEncoder;
import com.github.icedland.iced.x86.enc.BlockEncoderOptions;
import com.github.icedland.iced.x86.enc.BlockEncoderResult;
import com.github.icedland.iced.x86.enc.InstructionBlock;
import dev.exegete.isa.ReplayCode;
import dev.exegete.llvm.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The data holds a few words, the harness, and three states. A state is a stack of the flags and general registers, and an XSAVE area. */
record X86ReplayCode(long data) implements ReplayCode {
    private static final int PAGE = 4096;
    private static final int STATE_BYTES = 4 * PAGE;
    private static final int XSAVE_OFFSET = PAGE;

    /** x87, SSE, AVX and AVX-512. */
    private static final int COMPONENTS = 0xe7;

    /** What DEC writes. It leaves the carry alone. */
    private static final int COUNTER_FLAGS = RflagsBits.OF | RflagsBits.SF | RflagsBits.ZF | RflagsBits.PF;

    private static final int CHAIN_LINKS = 200;
    private static final List<Integer> PUSHED = X86Emitter.GENERAL.stream()
            .filter(register -> register != Register.RSP)
            .toList();

    private long word(int nth) {
        return data + (long) nth * Long.BYTES;
    }

    private long counter() {
        return word(2);
    }

    private long step() {
        return word(3);
    }

    private long stack() {
        return word(4);
    }

    /** The top of the state that the running step ends in. */
    private long ending() {
        return word(5);
    }

    private long resume() {
        return word(6);
    }

    private long harness() {
        return data + PAGE;
    }

    @Override
    public long state(int nth) {
        return data + (long) STATE_BYTES * (nth + 1) + XSAVE_OFFSET;
    }

    @Override
    public long reach() {
        return 1L << 30;
    }

    @Override
    public int patchBytes() {
        return X86Emitter.JUMP_BYTES;
    }

    @Override
    public int fewestClockSteps() {
        return 0;
    }

    @Override
    public boolean canDivert(Bytes block) {
        List<Instruction> all = X86Emitter.decode(block, 0);
        return block.size() >= patchBytes() && killsFlags(all) && all.stream().allMatch(X86ReplayCode::isMovable);
    }

    @Override
    public Diversion divert(Bytes around, long start, long address, long near, int used) {
        List<Instruction> all = X86Emitter.decode(around, start);
        if (all.stream().noneMatch(each -> each.getIP() == address)) {
            // There is data among the code before it.
            return divert(around.slice((int) (address - start), around.size()), address, address, near, used);
        }
        OptionalInt free = IntStream.range(0, X86Emitter.GENERAL.size())
                .filter(number -> (used >> number & 1) == 0 && X86Emitter.GENERAL.get(number) != Register.RSP)
                .findFirst();
        Optional<ICRegister> register = free.stream()
                .mapToObj(number -> new ICRegister(X86Emitter.GENERAL.get(number)))
                .findFirst();
        Instruction count = register.map(own -> Instruction.create(Code.DEC_RM64, own))
                .orElseGet(() -> Instruction.create(Code.DEC_RM64, X86Emitter.absolute(counter())));
        List<Instruction> moved = new ArrayList<>(all);
        int first = (int) all.stream().filter(each -> each.getIP() < address).count();
        // A branch leads to the instruction that has its target's old address.
        count.setIP(address);
        moved.get(first).setIP(0);
        moved.addAll(first, List.of(count, Instruction.createBranch(Code.JE_REL32_64, near)));
        moved.add(Instruction.createBranch(
                Code.JMP_REL32_64,
                start + all.stream().mapToInt(Instruction::getLength).sum()));
        long at = near + LINE_BYTES + start % LINE_BYTES;
        var bytes = new ByteArrayOutputStream();
        var block = new InstructionBlock(value -> bytes.write(value), moved, at);
        if (!(BlockEncoder.tryEncode(64, block, BlockEncoderOptions.RETURN_NEW_INSTRUCTION_OFFSETS)
                instanceof BlockEncoderResult encoded)) {
            throw new IllegalStateException("the code at " + Long.toHexString(address) + " cannot be moved");
        }
        return new Diversion(
                Map.of(
                        near,
                        new X86Emitter(near).jumpFar(harness()).bytes(),
                        at,
                        Bytes.of(bytes.toByteArray()),
                        address,
                        new X86Emitter(address)
                                .jump(at + encoded.newInstructionOffsets[first])
                                .bytes(),
                        harness(),
                        harness(register, at + encoded.newInstructionOffsets[first + 2])),
                free);
    }

    private static boolean isMovable(Instruction instruction) {
        return !instruction.isJcxShort() && !instruction.isLoop() && !instruction.isLoopcc();
    }

    /** Whether it writes the flags that the counter changes before it reads any of them. No call or return keeps them. */
    private static boolean killsFlags(List<Instruction> block) {
        int live = COUNTER_FLAGS;
        for (Instruction each : block) {
            if ((each.getRflagsRead() & live) != 0) {
                return false;
            }
            // A shift by a count of zero writes none.
            boolean surely = each.getOpCount() == 0 || each.getOpRegister(each.getOpCount() - 1) != Register.CL;
            live &= surely ? ~each.getRflagsModified() : live;
            if (each.isCallNear() || each.isCallNearIndirect() || each.getFlowControl() == FlowControl.RETURN) {
                return true;
            }
        }
        return live == 0;
    }

    @Override
    public Map<Long, Long> start(long[] registers, Diversion diversion) {
        diversion.counter().ifPresent(number -> registers[X86ThreadCode.word(X86Emitter.GENERAL.get(number))] = 1);
        return Map.of(counter(), 1L, step(), data + STEPS_OFFSET, ending(), state(0));
    }

    private static MemoryOperand field(Word word) {
        return X86Emitter.at(RBX, word.offset);
    }

    private Bytes harness(Optional<ICRegister> register, long body) {
        var code = new X86Emitter(harness());
        save(code);
        code.lea(RBX, X86Emitter.at(RBX, (long) Word.values().length * Long.BYTES))
                .store(step(), RBX);
        code.load(RAX, field(Word.COUNT)).store(counter(), RAX).add(Instruction.create(Code.TEST_RM64_R64, RAX, RAX));
        code.skipIf(Code.JNS_REL8_64, () -> code.add(Code.INT3));
        code.set(RCX, body)
                .skipIf(Code.JNE_REL8_64, () -> code.set(RCX, harness()))
                .store(resume(), RCX);
        prepareLines(code);
        code.load(RSP, field(Word.FROM)).load(RCX, field(Word.TO)).store(ending(), RCX);
        code.set(RAX, COMPONENTS).set(RDX, 0).add(Instruction.create(Code.XRSTOR64_MEM, X86Emitter.at(RSP, 0)));
        code.lea(RSP, X86Emitter.at(RSP, -(PUSHED.size() + 2L) * Long.BYTES));
        code.add(Instruction.create(Code.POP_RM64, X86Emitter.absolute(stack())))
                .add(Code.POPFQ)
                .add(Code.MFENCE);
        // RDTSC leaves the flags alone, and so do these two stores of its halves.
        code.add(Code.LFENCE).add(Code.RDTSC);
        code.add(Instruction.create(Code.MOV_RM32_R32, field(Word.TICKS), new ICRegister(Register.EAX)));
        code.add(Instruction.create(
                Code.MOV_RM32_R32,
                X86Emitter.at(RBX, Word.TICKS.offset + Integer.BYTES),
                new ICRegister(Register.EDX)));
        code.add(Code.LFENCE);
        PUSHED.reversed().forEach(each -> code.add(Instruction.create(Code.POP_R64, new ICRegister(each))));
        register.ifPresent(own -> code.load(own, counter()));
        return code.load(RSP, stack())
                .add(Instruction.create(Code.JMP_RM64, X86Emitter.absolute(resume())))
                .bytes();
    }

    /** Ends the running step, which is left in RBX. */
    private void save(X86Emitter code) {
        code.store(stack(), RSP).load(RSP, ending());
        PUSHED.forEach(each -> code.add(Instruction.create(Code.PUSH_R64, new ICRegister(each))));
        code.add(Code.PUSHFQ).add(Instruction.create(Code.PUSH_RM64, X86Emitter.absolute(stack())));
        code.lea(RSI, X86Emitter.sum(RAX, RDX));
        ticks(code);
        code.add(Instruction.create(Code.ADD_RM64_R64, RSI, RBX)).load(RBX, step());
        code.add(Instruction.create(Code.SUB_R64_RM64, RAX, field(Word.TICKS))).store(field(Word.TICKS), RAX);
        PUSHED.stream()
                .filter(each -> !List.of(Register.RAX, Register.RDX, Register.RBX, Register.RSI)
                        .contains(each))
                .forEach(each -> code.lea(RSI, new MemoryOperand(new ICRegister(each), RSI, 2)));
        code.store(field(Word.DIGEST), RSI).load(RSP, ending());
        code.set(RAX, COMPONENTS).set(RDX, 0).add(Instruction.create(Code.XSAVE64_MEM, X86Emitter.at(RSP, 0)));
    }

    /** Leaves the clock in RAX, once all before it has been done. */
    private static void ticks(X86Emitter code) {
        code.add(Code.LFENCE).add(Code.RDTSC).add(Instruction.create(Code.SHL_RM64_IMM8, RDX, Integer.SIZE));
        code.add(Instruction.create(Code.OR_RM64_R64, RAX, RDX)).add(Code.LFENCE);
    }

    private static void prepareLines(X86Emitter code) {
        eachLine(code, Word.COPIES, () -> {
            code.load(RDI, X86Emitter.at(RSI, 0)).lea(RSI, X86Emitter.at(RSI, Long.BYTES));
            for (int offset = 0; offset < LINE_BYTES; offset += Long.BYTES) {
                code.load(RCX, X86Emitter.at(RAX, offset)).store(X86Emitter.at(RDI, offset), RCX);
            }
        });
        eachLine(code, Word.TOUCHES, () -> code.load(RCX, X86Emitter.at(RAX, 0)));
        eachLine(code, Word.FLUSHES, () -> code.add(Instruction.create(Code.CLFLUSH_M8, X86Emitter.at(RAX, 0))));
    }

    /** The body has a word of the list in RAX, and the next one's address in RSI. */
    private static void eachLine(X86Emitter code, Word list, Runnable body) {
        code.load(RSI, field(list));
        long top = code.here();
        code.load(RAX, X86Emitter.at(RSI, 0))
                .lea(RSI, X86Emitter.at(RSI, Long.BYTES))
                .add(Instruction.create(Code.TEST_RM64_R64, RAX, RAX));
        code.skipIf(Code.JE_REL32_64, () -> {
            body.run();
            code.jump(top);
        });
    }

    @Override
    public Bytes clock(long at, int cycles) {
        var code = new X86Emitter(at).set(RCX, cycles / CHAIN_LINKS).set(RBX, 1);
        ticks(code);
        long top = code.store(word(0), RAX).here();
        IntStream.range(0, CHAIN_LINKS).forEach(_ -> code.add(Instruction.create(Code.ADD_RM64_R64, RAX, RAX)));
        code.add(Instruction.create(Code.DEC_RM64, RCX)).branch(Code.JNE_REL32_64, top);
        ticks(code);
        return code.store(word(1), RAX).add(Code.INT3).bytes();
    }
}
