package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Linkage;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.risc.Assembly.Idiom;
import dev.exegete.isa.risc.Assembly.Kept;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Functions of an instruction set's C ABI. */
record RiscLinkage(Isa isa, Assembly assembly) implements Linkage {
    private static final int SLOT = 16;

    /** The most that every instruction set adds at once. */
    private static final int LONGEST_STEP = 2032;

    @Override
    public String enter(int frameBytes) {
        return String.join("\n", grow(keptBytes()), slots(Kept::save), grow(frameBytes));
    }

    @Override
    public String leave(int frameBytes) {
        return String.join(
                "\n", grow(-frameBytes), slots(Kept::restore), grow(-keptBytes()), assembly.emit(Idiom.RETURN));
    }

    private int keptBytes() {
        return SLOT * assembly.kept().size();
    }

    private String grow(int bytes) {
        return add(assembly.stackPointer(), -bytes);
    }

    private String slots(Function<Kept, String> move) {
        List<Kept> kept = assembly.kept();
        return IntStream.range(0, kept.size())
                .mapToObj(i -> AssemblyText.fill(move.apply(kept.get(i)), SLOT * i))
                .collect(Collectors.joining("\n"));
    }

    private String add(String register, int amount) {
        StringJoiner steps = new StringJoiner("\n");
        for (int left = amount; left != 0; left -= Math.clamp(left, -LONGEST_STEP, LONGEST_STEP)) {
            steps.add(assembly.emit(Operation.ADD_CONSTANT, register, Math.clamp(left, -LONGEST_STEP, LONGEST_STEP)));
        }
        return steps.toString();
    }

    @Override
    public String frameAddress(Primitives.Temp to, int offset) {
        return frameAddress(isa.primitives().name(to), offset);
    }

    private String frameAddress(String register, int offset) {
        return copyStack(register) + "\n" + add(register, offset);
    }

    /** MIPS o32 passes arguments on a stack, which the call sets up. */
    @Override
    public String systemCall() {
        String keeper = counter(isa.registers().loop());
        return String.join("\n", copyStack(keeper), assembly.emit(Operation.SYSTEM_CALL), restoreStack(keeper));
    }

    @Override
    public List<Code> begin(List<RegisterValue> values, Loop loop, Frames.Pool frame) {
        List<Code> code = new ArrayList<>(List.of(Code.text(copyStack(counter(loop)))));
        code.addAll(new RiscFrames(isa)
                .setRegisters(values, (register, bytes) -> frameAddress(register, (int) frame.addressOf(bytes))));
        return code;
    }

    @Override
    public Code end(List<RegisterValue> values, Loop loop) {
        Registers registers = isa.registers();
        String status = assembly.emit(Idiom.TAKE_STATUS, registers.borrowed(0), registers.borrowed(1));
        return Code.text(restoreStack(counter(loop)), status);
    }

    @Override
    public Bytes padded(Bytes start) {
        Bytes nop = assembly.paddingForLongInstructions().orElse(Bytes.EMPTY);
        return start.size() % Long.BYTES == 0 ? start : Bytes.join(List.of(start, nop));
    }

    private String copyStack(String to) {
        return assembly.emit(Idiom.MOVE, to, assembly.stackPointer());
    }

    private String restoreStack(String from) {
        return assembly.emit(Idiom.MOVE, assembly.stackPointer(), from);
    }

    private String counter(Loop loop) {
        return isa.registers().text(requireNonNull(loop.counter()));
    }
}
