package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Linkage;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.risc.Assembly.Idiom;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Functions of an instruction set's C ABI. */
final class RiscLinkage implements Linkage {
    private static final int SLOT = 16;

    /** The most that every instruction set adds at once. */
    private static final int LONGEST_STEP = 2032;

    private final Isa isa;
    private final Assembly assembly;
    private final List<Assembly.Kept> kept;
    private final String stack;

    RiscLinkage(Isa isa) {
        this.isa = isa;
        this.assembly = isa.assembly();
        this.kept = assembly.kept();
        this.stack = assembly.stackPointer();
    }

    @Override
    public String enter(int frameBytes) {
        return String.join("\n", add(stack, -SLOT * kept.size()), slots(Assembly.Kept::save), add(stack, -frameBytes));
    }

    @Override
    public String leave(int frameBytes) {
        return String.join(
                "\n",
                add(stack, frameBytes),
                slots(Assembly.Kept::restore),
                add(stack, SLOT * kept.size()),
                emit(Idiom.RETURN));
    }

    private String slots(Function<Assembly.Kept, String> move) {
        return IntStream.range(0, kept.size())
                .mapToObj(i -> AssemblyText.fill(move.apply(kept.get(i)), SLOT * i))
                .collect(Collectors.joining("\n"));
    }

    private String add(String register, int amount) {
        StringJoiner steps = new StringJoiner("\n");
        for (int left = amount; left != 0; left -= Math.clamp(left, -LONGEST_STEP, LONGEST_STEP)) {
            steps.add(emit(Idiom.ADD_CONSTANT, register, Math.clamp(left, -LONGEST_STEP, LONGEST_STEP)));
        }
        return steps.toString();
    }

    @Override
    public String frameAddress(Primitives.Temp to, int offset) {
        return frameAddress(new RiscPrimitives(isa).name(to), offset);
    }

    private String frameAddress(String register, int offset) {
        return emit(Idiom.MOVE, register, stack) + "\n" + add(register, offset);
    }

    /** MIPS o32 passes arguments on a stack, which the call sets up. */
    @Override
    public String systemCall() {
        String keeper = counter(isa.registers().loop());
        return String.join(
                "\n", emit(Idiom.MOVE, keeper, stack), emit(Idiom.SYSTEM_CALL), emit(Idiom.MOVE, stack, keeper));
    }

    @Override
    public List<Code> begin(List<RegisterValue> values, Loop loop, Frames.Pool frame) {
        List<Code> code = new ArrayList<>(List.of(Code.text(emit(Idiom.MOVE, counter(loop), stack))));
        code.addAll(new RiscFrames(isa)
                .setRegisters(values, (register, bytes) -> frameAddress(register, (int) frame.addressOf(bytes))));
        return code;
    }

    @Override
    public Code end(List<RegisterValue> values, Loop loop) {
        return Code.text(
                emit(Idiom.MOVE, stack, counter(loop)),
                emit(
                        Idiom.TAKE_STATUS,
                        isa.registers().borrowed(0),
                        isa.registers().borrowed(1)));
    }

    @Override
    public Bytes padded(Bytes start) {
        Bytes nop = assembly.paddingForLongInstructions().orElse(Bytes.EMPTY);
        return start.size() % Long.BYTES == 0 ? start : Bytes.join(List.of(start, nop));
    }

    private String counter(Loop loop) {
        return isa.registers().text(requireNonNull(loop.counter()));
    }

    private String emit(Idiom idiom, Object... operands) {
        return AssemblyText.fill(assembly.pattern(idiom), operands);
    }
}
