package dev.exegete.isa.aarch64;

import dev.exegete.code.Value;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.RiscBank.Kind;
import dev.exegete.isa.risc.RiscBank.Move;
import dev.exegete.isa.risc.RiscBank.Trait;
import dev.exegete.llvm.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** AArch64's register files. X28 counts trips, X26 and X27 are the harness's, and generated code leaves X29 and X30 alone. */
final class A64Registers {
    private static final int LONGEST_VECTOR_BYTES = 256;

    private A64Registers() {}

    static Registers of(Tables tables) {
        List<RiscBank> files = new ArrayList<>(List.of(general(tables), neon(tables), flags(tables)));
        if (tables.enabledFeatures().contains("sve")) {
            files.addAll(scalable(tables));
        }
        files.add(RiscBank.of(tables, "SP", Kind.STATE, "W?SP", 8)
                .member("SP", "sp")
                .with(Move.SET, "ldr {2}, [{1}]\nmov sp, {2}")
                .with(Move.SAVE, "mov {2}, sp\nstr {2}, [{1}]")
                .build());
        files.add(system(tables, "FPCR", Kind.STATE).build());
        files.add(system(tables, "FPSR", Kind.STATE).build());
        return new Registers(files, new Registers.Jobs(28, List.of(27, 26), List.of(9, 10, 11), 0), "(Z|PN?)\\d.*|FFR");
    }

    /** The width that the first letter of a register's name, or the suffix of an element, stands for. */
    static int bits(char letter) {
        return switch (Character.toUpperCase(letter)) {
            case 'B' -> 8;
            case 'H' -> 16;
            case 'S', 'W' -> 32;
            case 'Q' -> 128;
            default -> 64;
        };
    }

    private static RiscBank general(Tables tables) {
        return RiscBank.of(tables, "general registers", Kind.GENERAL, "[WX]\\d+(_[WX]\\d+)*|FP|LR", 8)
                .members(31, i -> Map.of(29, "FP", 30, "LR").getOrDefault(i, "X" + i), i -> "x" + i, i -> i < 26)
                .bits(register -> bits(register.name().charAt(0)))
                .reserving(22, 23, 24, 25)
                .ordinary(Value.of(1))
                .with(Move.XOR, "eor {0}, {1}, {2}")
                .with(Move.SAVE, "str {0}, [{1}]")
                .plain(1, "ldrb w{0#}, [{1}, #{2}]", "strb w{0#}, [{1}, #{2}]")
                .plain(2, "ldrh w{0#}, [{1}, #{2}]", "strh w{0#}, [{1}, #{2}]")
                .plain(4, "ldr w{0#}, [{1}, #{2}]", "str w{0#}, [{1}, #{2}]")
                .plain(8, "ldr {0}, [{1}, #{2}]", "str {0}, [{1}, #{2}]")
                .build();
    }

    private static RiscBank neon(Tables tables) {
        RiscBank.Builder file = RiscBank.of(tables, "NEON registers", Kind.VECTOR, "[BHSDQ]\\d+(_[DQ]\\d+)*", 16)
                .members(32, i -> "Q" + i, i -> "v" + i, _ -> true)
                .bits(register -> bits(register.name().charAt(0)))
                .reserving(29, 30, 31)
                .ordinary(Content.ORDINARY)
                .with(Move.XOR, "eor {0}.16b, {1}.16b, {2}.16b")
                .with(Move.TO_GENERAL, "fmov {0}, d{1#}")
                .with(Move.FROM_GENERAL, "fmov d{0#}, {1}")
                .with(Move.SET, "ldr q{0#}, [{1}]")
                .with(Move.SAVE, "str q{0#}, [{1}]");
        for (char view : "bhsdq".toCharArray()) {
            file.plain(
                    bits(view) / Byte.SIZE, "ldr " + view + "{0#}, [{1}, #{2}]", "str " + view + "{0#}, [{1}, #{2}]");
        }
        return file.build();
    }

    private static RiscBank flags(Tables tables) {
        return system(tables, "NZCV", Kind.FLAGS)
                .with(Trait.FITS_GENERAL)
                .with(Move.TO_GENERAL, "cset {0}, ne")
                .with(Move.FROM_GENERAL, "cmp {1}, #0")
                .build();
    }

    private static List<RiscBank> scalable(Tables tables) {
        RiscBank vectors = RiscBank.of(tables, "SVE vectors", Kind.VECTOR, "Z\\d+(_Z\\d+)*", LONGEST_VECTOR_BYTES)
                .members(32, i -> "Z" + i, i -> "z" + i, _ -> true)
                .reserving(29, 30, 31)
                .ordinary(Content.ORDINARY)
                .with(Trait.SCALABLE)
                .with(Move.XOR, "eor {0}.d, {1}.d, {2}.d")
                .with(Move.TO_GENERAL, "fmov {0}, d{1#}")
                .with(Move.FROM_GENERAL, "fmov d{0#}, {1}")
                .with(Move.SET, "ldr {0}, [{1}]")
                .with(Move.SAVE, "str {0}, [{1}]")
                .build();
        RiscBank predicates = RiscBank.of(
                        tables, "predicates", Kind.PREDICATE, "PN?\\d+(_P\\d+)?", LONGEST_VECTOR_BYTES / 8)
                .members(16, i -> "P" + i, i -> "p" + i, _ -> true)
                .reserving(13, 14, 15)
                .ordinary(Value.ONES)
                .with(Trait.SCALABLE)
                .with(Move.XOR, "eor {0}.b, {3}/z, {1}.b, {2}.b")
                .with(Move.TO_GENERAL, "cntp {0}, {1}, {1}.b")
                .with(Move.FROM_GENERAL, "whilelo {0}.b, xzr, {1}")
                .setter(value -> value.equals(Value.ONES) ? Optional.of("ptrue {0}.b") : Optional.empty())
                .with(Move.SET, "ldr {0}, [{1}]")
                .with(Move.SAVE, "str {0}, [{1}]")
                .build();
        RiscBank firstFault = RiscBank.of(tables, "FFR", Kind.STATE, "FFR", LONGEST_VECTOR_BYTES / 8)
                .member("FFR", "ffr")
                .ordinary(Value.ONES)
                .with(Trait.SCALABLE)
                .setter(value -> value.equals(Value.ONES) ? Optional.of("setffr") : Optional.empty())
                .with(Move.SET, "ldr p15, [{1}]\nwrffr p15.b")
                .with(Move.SAVE, "rdffr p15.b\nstr p15, [{1}]")
                .build();
        return List.of(vectors, predicates, firstFault);
    }

    private static RiscBank.Builder system(Tables tables, String name, Kind kind) {
        return RiscBank.of(tables, name, kind, name, 8)
                .member(name, name.toLowerCase(Locale.ROOT))
                .setter(value -> value.isZero() ? Optional.of("msr {0}, xzr") : Optional.empty())
                .with(Move.SET, "ldr {2}, [{1}]\nmsr {0}, {2}")
                .with(Move.SAVE, "mrs {2}, {0}\nstr {2}, [{1}]");
    }
}
