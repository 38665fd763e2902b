package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.dec.Decoder;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Formula.Kind;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.Optional;
import java.util.OptionalInt;

/** The integer arithmetic with which compilers work out trip counts. A part of a register stands for the whole. */
record X86Formulas(Instruction decoded, Operation operation) {
    private static final Linear ONE = Linear.of(1);

    static Optional<Formula> of(Bytes instruction, Operation operation) {
        Instruction decoded = new Decoder(64, instruction.toArray()).decode();
        return decoded.getOpCount() == 0 ? Optional.empty() : new X86Formulas(decoded, operation).formula();
    }

    private Optional<Formula> formula() {
        String name = operation.name();
        int count = decoded.getOpCount();
        Optional<Linear> first = operand(0);
        Optional<Linear> last = operand(count - 1);
        if (name.startsWith("cmov")) {
            return of(Kind.SELECTION, first, last);
        }
        if (name.startsWith("set")) {
            return of(Kind.SELECTION, Optional.of(Linear.ZERO), Optional.of(ONE));
        }
        return switch (name) {
            case "cmp", "sub" -> of(Kind.DIFFERENCE, first, last);
            case "not" -> of(Kind.DIFFERENCE, Optional.of(Linear.of(-1)), first);
            case "and", "test" -> of(Kind.AND, first, last);
            case "or" -> of(Kind.OR, first, last);
            case "shr", "sar" -> of(Kind.SHIFT_RIGHT, first, last);
            case "shl", "sal" ->
                of(Kind.PRODUCT, first, last.filter(Linear::isConstant).map(bits -> Linear.of(1L << bits.constant())));
            case "imul" -> count == 1 ? Optional.empty() : of(Kind.PRODUCT, operand(count - 2), last);
            case "mov", "movzx" -> narrowed(last);
            default -> Optional.empty();
        };
    }

    private Optional<Formula> narrowed(Optional<Linear> source) {
        int register = decoded.getOp1Register();
        if (Register.isGPR8(register)) {
            return of(Kind.AND, source, Optional.of(Linear.of(0xff)));
        }
        return Register.isGPR8(decoded.getOp0Register())
                ? of(Kind.PRODUCT, source, Optional.of(ONE))
                : Optional.empty();
    }

    private Optional<Formula> of(Kind kind, Optional<Linear> left, Optional<Linear> right) {
        if (left.isEmpty() || right.isEmpty() || operand(0).isEmpty()) {
            return Optional.empty();
        }
        int register = X86Operations.number(decoded.getOp0Register());
        boolean written =
                decoded.getOp0Kind() == OpKind.REGISTER && operation.writes().contains(register);
        return Optional.of(new Formula(
                kind,
                left.get(),
                right.get(),
                written ? OptionalInt.of(register) : OptionalInt.empty(),
                X86Operations.condition(operation.name().replaceFirst("^(cmov|set)", "j"))));
    }

    private Optional<Linear> operand(int number) {
        int kind = decoded.getOpKind(number);
        int register = decoded.getOpRegister(number);
        if (kind == OpKind.REGISTER) {
            boolean highByte = register >= Register.AH && register <= Register.BH;
            return Register.isGPR(register) && !highByte
                    ? Optional.of(Linear.register(X86Operations.number(register)))
                    : Optional.empty();
        }
        if (X86Operations.isImmediate(kind)) {
            long immediate = decoded.getImmediate(number);
            return Optional.of(Linear.of(kind == OpKind.IMMEDIATE64 ? immediate : (int) immediate));
        }
        return operation.accesses().stream()
                .findFirst()
                .map(access -> Linear.of(new Linear.Cell(access.address(), access.bytes())));
    }
}
