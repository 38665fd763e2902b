package dev.exegete.isa.powerpc;

import dev.exegete.code.Value;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.RiscBank.Kind;
import dev.exegete.isa.risc.RiscBank.Move;
import dev.exegete.isa.risc.RiscBank.Trait;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** PowerPC's register files. The loop has R31 and CR7, and R29 and R30 are the harness's. R0 means zero in an address. */
final class PpcRegisters {
    private PpcRegisters() {}

    static Registers of(Tables tables) {
        RiscBank floats = vsx(tables, "floating-point registers", "(F|VF|Fpair)\\d+", 8, "F", "VF")
                .with(Move.SET, "lxsdx {0}, 0, {1}")
                .with(Move.SAVE, "stxsdx {0}, 0, {1}")
                .build();
        // Before POWER9, no load keeps the two halves in their order.
        RiscBank vectors = vsx(tables, "vectors", "(VSL|V|VSRp)\\d+", 16, "VSL", "V")
                .with(Move.SET, "lxvd2x {0}, 0, {1}\nxxswapd {0}, {0}")
                .with(Move.SAVE, "xxswapd {0}, {0}\nstxvd2x {0}, 0, {1}")
                .build();
        List<RiscBank> files = new ArrayList<>(List.of(
                general(tables),
                floats,
                vectors,
                conditions(tables),
                RiscBank.of(tables, "the carry", Kind.FLAGS, "CARRY", 8)
                        .member("CARRY", "ca")
                        .bits(_ -> 1)
                        .with(Trait.FITS_GENERAL)
                        .with(Move.TO_GENERAL, "addze {0}, 2")
                        .with(Move.FROM_GENERAL, "addic 29, {1}, -1")
                        .setter(value -> Optional.of("li {1}, " + value.word(0) + "\naddic {1}, {1}, -1"))
                        .with(Move.SAVE, "li {2}, 0\naddze {2}, {2}\nstd {2}, 0({1})")
                        .build(),
                special(tables, "CTR", Kind.SPECIAL),
                special(tables, "LR", Kind.SPECIAL),
                special(tables, "XER", Kind.STATE)));
        if (tables.enabledFeatures().contains("mma")) {
            // An accumulator can only be cleared.
            files.add(RiscBank.of(tables, "accumulators", Kind.SPECIAL, "ACC\\d", 8)
                    .bits(_ -> 0)
                    .members(8, i -> "ACC" + i, Integer::toString, _ -> true)
                    .setter(_ -> Optional.of("xxsetaccz {0}"))
                    .with(Move.SAVE, "xxmfacc {0}\nstxv 4*{0}, 0({1})")
                    .build());
        }
        return new Registers(
                files, new Registers.Jobs(31, List.of(30, 29), List.of(14, 15, 16), 13), "([UW]?ACC|DMR|S\\d).*");
    }

    private static RiscBank general(Tables tables) {
        return RiscBank.of(tables, "general registers", Kind.GENERAL, "(R|X|G8p)\\d+", 8)
                .members(32, i -> "X" + i, Integer::toString, i -> i >= 3 && i < 29)
                .reserving(25, 26, 27, 28)
                .ordinary(Value.of(1))
                .bits(register -> register.name().startsWith("R") ? Integer.SIZE : Long.SIZE)
                .with(Move.XOR, "xor {0}, {1}, {2}")
                .with(Move.SAVE, "std {0}, 0({1})")
                .plain(1, "lbz {0}, {2}({1})", "stb {0}, {2}({1})")
                .plain(2, "lhz {0}, {2}({1})", "sth {0}, {2}({1})")
                .plain(4, "lwz {0}, {2}({1})", "stw {0}, {2}({1})")
                .plain(8, "ld {0}, {2}({1})", "std {0}, {2}({1})")
                .build();
    }

    /** The 64 registers are the old floating-point ones and then the old vectors, each half with its own prefix. */
    private static RiscBank.Builder vsx(
            Tables tables, String name, String names, int bytes, String lower, String upper) {
        return RiscBank.of(tables, name, Kind.VECTOR, names, bytes)
                .members(64, i -> i < 32 ? lower + i : upper + (i - 32), Integer::toString, _ -> true)
                .reserving(61, 62, 63)
                .ordinary(Content.ORDINARY)
                .with(Move.XOR, "xxlxor {0}, {1}, {2}")
                .with(Move.TO_GENERAL, "mfvsrd {0}, {1}")
                .with(Move.FROM_GENERAL, "mtvsrd {0}, {1}");
    }

    /** A field's four bits are set and saved as a number, with "less than" as its highest bit. */
    private static int placeInField(Register part) {
        return Math.max(0, List.of("UN", "EQ", "GT", "LT").indexOf(part.name().substring(3)));
    }

    private static RiscBank conditions(Tables tables) {
        return RiscBank.of(tables, "condition fields", Kind.FLAGS, "CR\\d(LT|GT|EQ|UN)?", 8)
                .members(8, i -> "CR" + i, Integer::toString, i -> i < 7)
                .bits(_ -> 4)
                .with(Trait.FITS_GENERAL)
                .widening((part, value) -> Value.of(value.word(0) << placeInField(part)))
                .with(Move.TO_GENERAL, "isel {0}, 0, 2, 4*{1}")
                .with(Move.FROM_GENERAL, "cmpdi {0}, {1}, 0")
                .setter(value -> Optional.of(
                        "li {1}, " + (value.word(0) & 0xf) + "\nsldi {1}, {1}, 28-4*{0}\nmtcrf 128>>{0}, {1}"))
                .with(Move.SAVE, "mfcr {2}\nrldicl {2}, {2}, (36+4*{0})&63, 60\nstd {2}, 0({1})")
                .build();
    }

    private static RiscBank special(Tables tables, String name, Kind kind) {
        return RiscBank.of(tables, name, kind, name + "8?", 8)
                .member(name, name.toLowerCase(Locale.ROOT))
                .with(Trait.FITS_GENERAL)
                .with(Move.TO_GENERAL, "mf{1} {0}")
                .with(Move.FROM_GENERAL, "mt{0} {1}")
                .with(Move.SET, "ld {2}, 0({1})\nmt{0} {2}")
                .with(Move.SAVE, "mf{0} {2}\nstd {2}, 0({1})")
                .build();
    }
}
