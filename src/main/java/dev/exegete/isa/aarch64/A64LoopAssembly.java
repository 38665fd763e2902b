package dev.exegete.isa.aarch64;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.LoopAssembly;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Tables;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a loop on AArch64 is run with. */
final class A64LoopAssembly implements LoopAssembly {
    static final Code.Patch JUMP = (word, here, target) -> word | ((int) (target - here) >> 2 & 0x3ff_ffff);

    /** In pairs of opposites. */
    private static final List<String> CONDITIONS = List.of("eq ne hs lo mi pl vs vc hi ls ge lt gt le".split(" "));

    /** OSACA's: a move of 111 or 222 to X1, and then the bytes of a NOP in the wrong order. */
    private static final Set<Bytes> MARKS = Set.of(Bytes.ofHex("e10d80d2"), Bytes.ofHex("c11b80d2"));

    private static final Bytes MARK_END = Bytes.ofHex("d503201f");
    private static final long FLUSH_TO_ZERO = 1 << 24;

    @Override
    public String pattern(Idiom idiom) {
        return switch (idiom) {
            case MULTIPLY -> "mul {0}, {0}, {1}";
            case HIGH_BITS -> "lsr {0}, {0}, #24\nand {0}, {0}, #{1}";
            case ADDRESS_OF -> "adr {0}, {1}";
            case COPY -> "add {0}, {1}, #0";
            case CALL -> "bl {0}";
            case JUMP_IF_NOT_ZERO -> "cbnz {0}, {1}";
            case WAIT -> "isb";
            case OPEN_JUMP -> "b #0";
        };
    }

    @Override
    public Code.Patch jump() {
        return JUMP;
    }

    @Override
    public String zero() {
        return "xzr";
    }

    @Override
    public String opposite(String mnemonic) {
        int dot = mnemonic.indexOf('.') + 1;
        if (dot > 0) {
            return mnemonic.substring(0, dot) + CONDITIONS.get(CONDITIONS.indexOf(mnemonic.substring(dot)) ^ 1);
        }
        return mnemonic.substring(0, 2) + (mnemonic.endsWith("nz") ? "z" : "nz");
    }

    /** That of TBZ. */
    @Override
    public int reach() {
        return 32_000;
    }

    @Override
    public int shortest() {
        return Integer.BYTES;
    }

    /** The assembler chooses between LDR and LDUR. */
    @Override
    public String displaced(Instance instance, long displacement) {
        return instance.text()
                .replaceFirst("^(ld|st)ur", "$1r")
                .replaceFirst("\\[(\\w+)(, #[-\\w]+)?]$", "[$1, #" + displacement + "]");
    }

    @Override
    public Optional<String> cleared(RiscBank file, String register) {
        return switch (file.kind()) {
            case VECTOR -> Optional.of("movi " + register + ".2d, #0");
            case PREDICATE -> Optional.of("ptrue " + register + ".b");
            case FLAGS -> Optional.of("cmp xzr, xzr");
            case GENERAL, SPECIAL, STATE -> Optional.empty();
        };
    }

    @Override
    public Optional<RegisterValue> flushing(Tables tables) {
        return Optional.of(new RegisterValue(tables.register("FPCR"), Value.of(FLUSH_TO_ZERO)));
    }

    @Override
    public boolean isMark(Bytes first, Bytes second) {
        return MARKS.contains(first) && second.equals(MARK_END);
    }
}
