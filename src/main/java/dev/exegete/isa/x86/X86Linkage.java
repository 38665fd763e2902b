package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Linkage;
import dev.exegete.isa.Primitives;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/** Functions of the System V ABI for x86-64. */
record X86Linkage(X86Registers registers, X86Frames frames) implements Linkage {
    private static final List<String> KEPT = List.of("%rbp", "%rbx", "%r12", "%r13", "%r14", "%r15");

    @Override
    public String enter(int frameBytes) {
        StringJoiner lines = new StringJoiner("\n");
        KEPT.forEach(register -> lines.add("pushq " + register));
        return lines.add(frameBytes == 0 ? "" : "subq $" + frameBytes + ", %rsp")
                .toString();
    }

    @Override
    public String leave(int frameBytes) {
        StringJoiner lines = new StringJoiner("\n").add(frameBytes == 0 ? "" : "addq $" + frameBytes + ", %rsp");
        KEPT.reversed().forEach(register -> lines.add("popq " + register));
        return lines.add("retq").toString();
    }

    @Override
    public String frameAddress(Primitives.Temp to, int offset) {
        return "leaq " + offset + "(%rsp), " + X86Primitives.ALL.name(to);
    }

    @Override
    public String systemCall() {
        return X86Primitives.ALL.systemCall();
    }

    /** The frame is reached through RSP, which is therefore set last, and only if there is a register to keep it in. */
    @Override
    public List<Code> begin(List<RegisterValue> values, Loop loop, Frames.Pool frame) {
        Register stack = registers.general(X86Registers.RSP);
        Function<Bytes, String> operand = bytes -> frame.addressOf(bytes) + "(%rsp)";
        List<Code> code = new ArrayList<>(frames.setRegisters(
                values.stream().filter(each -> !each.register().overlaps(stack)).toList(),
                operand,
                (register, value) -> control(register, value, operand)));
        Register counter = loop.counter();
        if (counter != null) {
            code.add(Code.text("movq %rsp, " + registers.text(counter, 8)));
            values.stream()
                    .filter(each -> each.register().overlaps(stack))
                    .forEach(each ->
                            code.add(Code.text(registers.move(each.value().word(0), stack))));
        }
        return code;
    }

    /** The bases of FS and GS stay the caller's. */
    private static Optional<String> control(Register register, Value value, Function<Bytes, String> operand) {
        return switch (register.name()) {
            case "EFLAGS" -> Optional.of("pushq " + operand.apply(value.bytes(8)) + "\npopfq");
            case "MXCSR" -> Optional.of("ldmxcsr " + operand.apply(value.bytes(4)));
            case "FPCW" -> Optional.of("fldcw " + operand.apply(value.bytes(2)));
            default -> Optional.empty();
        };
    }

    @Override
    public Code end(List<RegisterValue> values, Loop loop) {
        List<String> set = values.stream().map(each -> each.register().name()).toList();
        Register counter = loop.counter();
        String stack = counter == null ? "" : "movq " + registers.text(counter, 8) + ", %rsp";
        String modes = set.contains("MXCSR") ? "pushq $" + X86Frames.DEFAULT_MXCSR + "\nldmxcsr (%rsp)\npopq %rax" : "";
        return Code.text(stack, modes, set.contains("FPCW") ? "fninit" : "emms", "cld");
    }
}
