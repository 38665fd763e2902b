package dev.exegete.isa.mips;

import dev.exegete.code.Value;
import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperandSemantics;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.Rules;
import dev.exegete.measurement.Reason;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the operands of MIPS mean. */
record MipsSemantics(Registers registers) implements OperandSemantics {
    private static final Pattern SIZE = Pattern.compile("[ls]([bhwd]).*");
    private static final Pattern FLOAT = Pattern.compile("f(?!ill).*|.*\\.(s|d|ps)|(cvt|ceil|floor|round|trunc)\\..*");

    /** Their results stay near 1 when all inputs but one are 1. */
    private static final Pattern CLOSED =
            Pattern.compile("f?(add|sub|mul|n?m(add|sub)f?|abs|neg|mov[ftnz]?|(max|min)_?a?|rint)\\.(s|d|ps|w)");

    static Rules rules(Set<String> features) {
        return new Rules(features)
                .skip(
                        Reason.CONTROL_TRANSFER,
                        "a branch, whose cost is that of its prediction",
                        "J(AL)?R_HB(64)?(_R6)?|BPOSGE32|D?ERET(NC)?")
                .needs("micromips", ".*_MM(R\\d)?")
                .needs("mips16", "[A-Z][a-z].*16")
                .needs("fp64", "[LS]UXC1")
                .traps("BREAK|SDBBP(_R6)?|SIGRIE|SYSCALL|PAUSE|WAIT")
                .privileged(
                        "CACHEE?(_R6)?|[DE](I|MT|VPE?)|D?M[FT]H?G?C[02].*|M[FT]TR|TLB.*|GINV.|HYPCALL|FORK|YIELD|[LS][WD]C[23].*|(L[BHWL]u?[LR]?|S[BHWC][LR]?|PREF)E")
                // So that no condition holds.
                .immediates("T(EQI|GEIU?)", 2)
                .immediates("D?(EXT|INS)(64_32)?", 1, 4)
                .immediates("SYNC", 0)
                .immediates("RDHWR(64)?", 0);
    }

    /** The text has the base in parentheses. LLVM has it before its displacement or index, and after the data. */
    @Override
    public Optional<Access> access(Instance instance) {
        if (!instance.text().endsWith(")")) {
            return Optional.empty();
        }
        String mnemonic = instance.mnemonic();
        int size = size(mnemonic);
        Access.Kind kind =
                Access.Kind.of(mnemonic.startsWith("saa"), mnemonic.startsWith("l"), mnemonic.matches("s(?!ync).*"));
        int last = instance.inst().operands().size() - 1;
        if (instance.immediates().isEmpty()) {
            boolean indexed = kind != Access.Kind.UPDATE;
            return Optional.of(Access.through(kind, indexed ? last - 1 : last, indexed, size));
        }
        int place = instance.immediates().getFirst();
        int span = size == 16 ? 512 : 2048;
        var displacement = new Access.Displacement(place, 1, mnemonic.matches("(ll|sc)d?|pref") ? 256 : span);
        return Optional.of(new Access(kind, place - 1, OptionalInt.empty(), Optional.of(displacement), size));
    }

    private static int size(String mnemonic) {
        if (mnemonic.matches("(ld|st)\\..")) {
            return 16;
        }
        Matcher letter = SIZE.matcher(mnemonic);
        int unlettered = mnemonic.matches("ll|sc|saa") ? 4 : 8;
        return letter.matches() ? 1 << "bhwd".indexOf(letter.group(1)) : unlettered;
    }

    @Override
    public Optional<Content> content(Instance instance, int operand, RiscBank file) {
        String mnemonic = instance.mnemonic();
        if (file.kind() == RiscBank.Kind.GENERAL) {
            return integer(instance, operand);
        }
        if (file.kind() != RiscBank.Kind.VECTOR) {
            return Optional.empty();
        }
        boolean msa = instance.text().contains("$w");
        if (msa
                ? !mnemonic.matches("f(?!ill).*|(div|mod)_.*")
                : !FLOAT.matcher(mnemonic).matches()) {
            return Optional.empty();
        }
        if (CLOSED.matcher(mnemonic).matches()) {
            return Optional.of(Content.bounded(Content.one(mnemonic.endsWith(".d") ? 64 : 32)));
        }
        // One reads an exponent, and the other makes fractions.
        return Optional.of(Content.exact(mnemonic.matches("f(exp2|tq)\\..") ? Value.ZERO : Content.ORDINARY));
    }

    private Optional<Content> integer(Instance instance, int operand) {
        String mnemonic = instance.mnemonic();
        boolean first = instance.inputs(registers::isGeneral).getFirst() == operand;
        if (mnemonic.matches("d?(div|mod)u?")) {
            return Optional.of(first ? Content.DIVIDEND : Content.DIVISOR);
        }
        if (mnemonic.matches("t(eq|geu?)")) {
            return Optional.of(Content.exact(Value.of(first ? 1 : 2)));
        }
        // These trap when they overflow, which they would if their sums were added to each other.
        return mnemonic.matches("d?(addi?|sub)") ? Optional.of(Content.bounded(Value.of(1))) : Optional.empty();
    }
}
