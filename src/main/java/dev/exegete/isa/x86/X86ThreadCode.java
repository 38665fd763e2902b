package dev.exegete.isa.x86;

import static java.util.Objects.requireNonNull;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ICRegister;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;
import dev.exegete.isa.ThreadCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

final class X86ThreadCode implements ThreadCode {
    /** The start of the kernel's {@code user_regs_struct}. */
    private static final List<Integer> LAYOUT = List.of(
            Register.R15,
            Register.R14,
            Register.R13,
            Register.R12,
            Register.RBP,
            Register.RBX,
            Register.R11,
            Register.R10,
            Register.R9,
            Register.R8,
            Register.RAX,
            Register.RCX,
            Register.RDX,
            Register.RSI,
            Register.RDI,
            Register.NONE,
            Register.RIP,
            Register.CS,
            Register.NONE,
            Register.RSP,
            Register.SS,
            Register.FS);

    /** The order in which a sample has them. */
    static final List<Integer> SAMPLED = List.of(
            Register.RAX,
            Register.RBX,
            Register.RCX,
            Register.RDX,
            Register.RSI,
            Register.RDI,
            Register.RBP,
            Register.RSP,
            Register.RIP,
            Register.R8,
            Register.R9,
            Register.R10,
            Register.R11,
            Register.R12,
            Register.R13,
            Register.R14,
            Register.R15);

    private static final List<Integer> ARGUMENTS =
            List.of(Register.RDI, Register.RSI, Register.RDX, Register.R10, Register.R8, Register.R9);

    /** The word that holds the number of the call that the thread is in, or -1. */
    private static final int CALL_WORD = 15;

    private static final Map<Call, Integer> NUMBERS = Map.of(
            Call.MMAP,
            9,
            Call.MPROTECT,
            10,
            Call.CLONE,
            56,
            Call.SETSID,
            112,
            Call.CLOSE_RANGE,
            436,
            Call.READ,
            0,
            Call.WRITE,
            1,
            Call.READ_AT,
            17,
            Call.WRITE_AT,
            18);
    private static final int EXIT_GROUP = 231;
    private static final int WAITID = 247;
    private static final int SIGPROCMASK = 14;
    private static final int SET_MASK = 2;

    /** Close and connect have had their effect when they fail so. */
    private static final Set<Long> NOT_RESTARTED = Set.of(3L, 42L);

    private static final int EINTR = 4;
    private static final int ERESTARTNOHAND = 514;
    private static final int SHARING_MEMORY_AND_FILES = 0x500;
    private static final int BY_PID = 1;
    private static final int ANY_CHILD_EXITED = 0x40000004;
    private static final int MAP_32BIT = 0x40;
    private static final int WORDS = 27;
    private static final int FLAGS_WORD = 18;

    static int word(int register) {
        return LAYOUT.indexOf(register);
    }

    @Override
    public Optional<List<RegisterSet>> others(Stopped thread) {
        return Optional.of(List.of());
    }

    @Override
    public int forkBytes(List<RegisterSet> others) {
        return FORK_BYTES;
    }

    /** It uses no stack, which may be a goroutine's small one, and changes no flag. */
    @Override
    public Fork fork(long at, long[] registers, List<RegisterSet> others, long blockedSignals, int flags) {
        var code = new X86Emitter(at).word(blockedSignals);
        long helper = code.here();
        call(code, number(Call.CLONE), SHARING_MEMORY_AND_FILES | flags, 0);
        call(code, number(Call.CLONE), flags, 0);
        call(code, EXIT_GROUP, 0);
        long gate = code.here() - 2;
        long entry = code.here();
        call(code, number(Call.CLONE), SHARING_MEMORY_AND_FILES | flags, 0);
        code.lea(X86Emitter.RCX, X86Emitter.at(X86Emitter.RAX, 0)).branch(Code.JRCXZ_REL8_64, helper);
        code.lea(X86Emitter.RSI, X86Emitter.at(X86Emitter.RAX, 0));
        small(code, Register.EDI, BY_PID);
        small(code, Register.EDX, 0);
        small(code, Register.R10D, ANY_CHILD_EXITED);
        small(code, Register.R8D, 0);
        call(code, WAITID);
        code.set(X86Emitter.RSI, at);
        small(code, Register.R10D, Long.BYTES);
        call(code, SIGPROCMASK, SET_MASK);
        for (int register : List.of(
                Register.RAX,
                Register.RCX,
                Register.RDX,
                Register.RSI,
                Register.RDI,
                Register.R8,
                Register.R10,
                Register.R11)) {
            code.set(new ICRegister(register), registers[word(register)]);
        }
        return new Fork(code.jumpFar(programCounter(registers)).bytes(), entry, gate);
    }

    private static void call(X86Emitter code, int number, int... arguments) {
        for (int place = 0; place < arguments.length; place++) {
            small(code, Register.getFullRegister32(ARGUMENTS.get(place)), arguments[place]);
        }
        small(code, Register.EAX, number);
        code.add(Code.SYSCALL);
    }

    private static void small(X86Emitter code, int register, int value) {
        code.add(Instruction.create(Code.MOV_R32_IMM32, new ICRegister(register), value));
    }

    private static int number(Call call) {
        return requireNonNull(NUMBERS.get(call));
    }

    @Override
    public void prepare() {
        fork(0, new long[WORDS], List.of(), 0, 0);
    }

    @Override
    public boolean isOwn(long[] registers) {
        return registers.length == WORDS;
    }

    @Override
    public boolean hasShadowStack(Map<String, String> status) {
        return status.getOrDefault("x86_Thread_features", "").contains("shstk");
    }

    @Override
    public long programCounter(long[] registers) {
        return registers[word(Register.RIP)];
    }

    @Override
    public long[] at(long[] registers, long place) {
        long[] moved = registers.clone();
        moved[word(Register.RIP)] = place;
        moved[CALL_WORD] = -1;
        return moved;
    }

    @Override
    public long trap(long[] registers) {
        return programCounter(registers) - 1;
    }

    @Override
    public long threadPointer(long[] registers, List<RegisterSet> others) {
        return registers[word(Register.FS)];
    }

    @Override
    public List<Long> sampled(long[] registers) {
        return SAMPLED.stream().map(register -> registers[word(register)]).toList();
    }

    @Override
    public boolean isInCall(long[] registers, Stopped thread) {
        return registers[CALL_WORD] >= 0;
    }

    @Override
    public long[] restarting(long[] registers) {
        long[] changed = registers.clone();
        if (result(registers) == -EINTR && !NOT_RESTARTED.contains(registers[CALL_WORD])) {
            changed[word(Register.RAX)] = -ERESTARTNOHAND;
        }
        return changed;
    }

    @Override
    public long[] calling(long[] registers, long gate, Call call, long... arguments) {
        long[] changed = at(registers, gate);
        changed[word(Register.RAX)] = number(call);
        for (int place = 0; place < arguments.length; place++) {
            changed[word(ARGUMENTS.get(place))] = arguments[place];
        }
        return changed;
    }

    @Override
    public long result(long[] registers) {
        return registers[word(Register.RAX)];
    }

    @Override
    public Optional<Call> call(long[] registers) {
        return Arrays.stream(Call.values())
                .filter(call -> number(call) == result(registers))
                .findFirst();
    }

    @Override
    public long argument(long[] registers, int nth) {
        return registers[word(ARGUMENTS.get(nth))];
    }

    @Override
    public long[] answered(long[] registers, long result, long next) {
        long[] changed = registers.clone();
        changed[word(Register.RAX)] = result;
        changed[word(Register.RCX)] = next;
        changed[word(Register.R11)] = registers[FLAGS_WORD];
        return changed;
    }

    @Override
    public int lowMemory() {
        return MAP_32BIT;
    }
}
