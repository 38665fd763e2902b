package dev.exegete.isa.powerpc;

import dev.exegete.code.Value;
import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperandSemantics;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What PowerPC's operands mean. Its text shows every register as a bare number, so addresses go by the operands' order. */
record PpcSemantics(Tables tables, Registers registers) implements OperandSemantics {
    private static final Pattern MEMORY =
            Pattern.compile("p?(l(?!i|a$|xvkq|wsync|vs[lr]|npcis|nia)|st(?!op)).*|(dc|ic)b.*|hash.*");
    private static final Pattern SCALAR = Pattern.compile("p?(?:l|st)(?:xsi|ve|xvr)?([bhwdq]).*");
    private static final Pattern FLOAT = Pattern.compile("(f|x[sv]|pmxv|vrfi|vc[ft][su]x).*|v\\w+fp\\.?");
    private static final Pattern DECIMAL = Pattern.compile("d(?!iv[dw]|cb|arn|s[st]).*");

    /** Their results stay near 1 when all inputs but one are 1. */
    private static final Pattern CLOSED = Pattern.compile(
            "(?:f|x[sv]|v)(?:add|sub|mul|n?m(?:add|sub)[am]?|n?abs|neg|mr|cpsgn|(?:max|min)[cj]?|ri[mnpz])(s|[dsqf]p)?o?\\.?");

    /** Whole numbers in densely packed decimal. The longer one fills both registers of a pair. */
    private static final Value DECIMAL_64 = Value.of(0x2238_0000_0000_0007L);

    private static final Value DECIMAL_128 = Value.of(0x2208_0000_0000_0000L);

    /** The mask of one condition field is a register to the encoder. */
    @Override
    public Opcode corrected(Opcode opcode) {
        List<Opcode.OperandType> types = new ArrayList<>(opcode.operands());
        if (opcode.name().matches("M[FT]OCRF8?")) {
            types.set(
                    opcode.name().startsWith("MF") ? 1 : 0,
                    new Opcode.OperandType.InClass(tables.registerClass("CRRC")));
        }
        return opcode.with(types);
    }

    @Override
    public Optional<Access> access(Instance instance) {
        String mnemonic = instance.mnemonic();
        List<Integer> pointers = instance.inputs(operand -> registers.isGeneral(operand)
                || (operand instanceof Register register && register.name().startsWith("ZERO")));
        if (!MEMORY.matcher(mnemonic).matches() || pointers.isEmpty()) {
            return Optional.empty();
        }
        Access.Kind kind =
                Access.Kind.of(mnemonic.endsWith("at"), mnemonic.matches("p?l.*"), mnemonic.matches("p?st.*"));
        int size = size(mnemonic);
        int last = pointers.getLast();
        boolean displaced = instance.text().contains("(");
        if (displaced && kind != Access.Kind.OTHER) {
            var displacement = new Access.Displacement(last - 1, 1, 2048);
            return Optional.of(new Access(kind, last, OptionalInt.empty(), Optional.of(displacement), size));
        }
        if (displaced || kind == Access.Kind.UPDATE || !registers.isGeneral(instance.operand(last - 1))) {
            return Optional.of(Access.through(kind, last, false, size));
        }
        return Optional.of(Access.through(kind, last - 1, !takesLength(mnemonic), size));
    }

    private static boolean takesLength(String mnemonic) {
        return mnemonic.matches("(l|st)xvll?");
    }

    private static int size(String mnemonic) {
        Matcher scalar = SCALAR.matcher(mnemonic);
        if (scalar.matches()) {
            return 1 << "bhwdq".indexOf(scalar.group(1));
        }
        if (mnemonic.matches(".*(fs|fiw|xssp|xvws).*")) {
            return 4;
        }
        int single = mnemonic.matches("p?(l|st)x?v(?!ds).*") ? 16 : 8;
        return mnemonic.contains("xvp") ? 32 : single;
    }

    @Override
    public Optional<Content> content(Instance instance, int operand, RiscBank file) {
        String mnemonic = instance.mnemonic();
        if (file.kind() == RiscBank.Kind.GENERAL) {
            if (mnemonic.matches("div.*|mod..")) {
                // An extended division shifts its dividend left, so that has to be the smaller number.
                return Optional.of((operand == 1) == mnemonic.contains("e") ? Content.DIVISOR : Content.DIVIDEND);
            }
            return takesLength(mnemonic) ? Optional.of(Content.exact(Value.of(16L << 56))) : Optional.empty();
        }
        if (file.kind() != RiscBank.Kind.VECTOR) {
            return Optional.empty();
        }
        if (mnemonic.matches("mtfsf.*|mffsc.*|mtvscr")) {
            return Optional.of(Content.exact(Value.ZERO));
        }
        if (DECIMAL.matcher(mnemonic).matches()) {
            Value decimal = mnemonic.matches(".*q\\.?") ? DECIMAL_128 : DECIMAL_64;
            return Optional.of(Content.exact(mnemonic.startsWith("denbcd") ? Value.of(7) : decimal));
        }
        Matcher closed = CLOSED.matcher(mnemonic);
        if (closed.matches()) {
            String type = Objects.requireNonNullElse(closed.group(1), "dp");
            // A scalar is held as a double, whatever its precision.
            int bits = mnemonic.matches("xv.*sp|v.*") ? 32 : 64;
            return Optional.of(Content.bounded(Content.one(type.equals("qp") ? 128 : bits)));
        }
        boolean sensitive = FLOAT.matcher(mnemonic).matches() || mnemonic.matches("v(div|mod).*");
        return sensitive ? Optional.of(Content.exact(Content.ORDINARY)) : Optional.empty();
    }
}
