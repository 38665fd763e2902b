package dev.exegete.isa.mips;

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
import java.util.Set;

/** The register files of MIPS. $30 counts trips, $24 and $25 are the harness's, and $26 and $27 the kernel's. */
final class MipsRegisters {
    private static final List<String> NAMES =
            List.of("ZERO AT V0 V1 A0 A1 A2 A3 T0 T1 T2 T3 T4 T5 T6 T7 S0 S1 S2 S3 S4 S5 S6 S7 T8 T9 K0 K1 GP SP FP RA"
                    .split(" "));

    private final Tables tables;
    private final Set<String> features;
    private final boolean wide;

    /** What LLVM adds to the name of a 64-bit register, and the letter of a load or store of one. */
    private final String suffix;

    private final String word;

    private MipsRegisters(Tables tables) {
        this.tables = tables;
        this.features = tables.enabledFeatures();
        this.wide = tables.dataModel().isWide();
        this.suffix = wide ? "_64" : "";
        this.word = wide ? "d" : "w";
    }

    static Registers of(Tables tables) {
        return new Registers(
                new MipsRegisters(tables).files(),
                new Registers.Jobs(30, List.of(24, 25), List.of(16, 17, 18), 4),
                "(?!ZERO)\\w+_64|[DW]\\d+");
    }

    private List<RiscBank> files() {
        boolean paired = !features.contains("fp64");
        List<RiscBank> files =
                new ArrayList<>(List.of(general(), singles(paired), doubles(paired), control("FCR31", "$31", "c1")));
        if (features.contains("msa")) {
            files.add(RiscBank.of(tables, "MSA vectors", Kind.VECTOR, "W\\d+", 16)
                    .members(32, i -> "W" + i, i -> "$w" + i, _ -> true)
                    .reserving(26, 28, 30)
                    .ordinary(Content.ORDINARY)
                    .with(Move.XOR, "xor.v {0}, {1}, {2}")
                    .with(Move.TO_GENERAL, "copy_s.w {0}, {1}[0]")
                    .with(Move.FROM_GENERAL, "fill.w {0}, {1}")
                    .with(Move.SET, "ld.d {0}, 0({1})")
                    .with(Move.SAVE, "st.d {0}, 0({1})")
                    .build());
            files.add(control("MSACSR", "$1", "cmsa"));
        }
        if (!features.contains("mips32r6")) {
            int bytes = tables.dataModel().pointerBytes();
            files.add(RiscBank.of(tables, "HI and LO", Kind.SPECIAL, "(HI|LO|AC)0(" + suffix + ")?", bytes)
                    .member("HI0" + suffix, "hi")
                    .member("LO0" + suffix, "lo")
                    .with(Trait.FITS_GENERAL)
                    .with(Move.TO_GENERAL, "mf{1} {0}")
                    .with(Move.FROM_GENERAL, "mt{0} {1}")
                    .with(Move.SET, "l" + word + " {2}, 0({1})\nmt{0} {2}")
                    .with(Move.SAVE, "mf{0} {2}\ns" + word + " {2}, 0({1})")
                    .build());
            // Control register 25 holds the condition codes alone, and it is set after 31, which holds them too.
            files.add(
                    1,
                    RiscBank.of(tables, "the condition code", Kind.FLAGS, "FCC0", 4)
                            .member("FCC0", "$fcc0")
                            .bits(_ -> 1)
                            .with(Trait.FITS_GENERAL)
                            .with(Move.TO_GENERAL, "movt {0}, $0, {1}")
                            .with(Move.FROM_GENERAL, "ctc1 {1}, $25")
                            .with(Move.SET, "lw {2}, 0({1})\nctc1 {2}, $25")
                            .with(Move.SAVE, "cfc1 {2}, $25\nsw {2}, 0({1})")
                            .build());
        }
        return files;
    }

    private RiscBank general() {
        String names = "([VATSK]\\d|AT|[GSF]P|RA)(" + suffix + ")?";
        int bytes = tables.dataModel().pointerBytes();
        return RiscBank.of(tables, "general registers", Kind.GENERAL, names, bytes)
                .members(32, i -> NAMES.get(i) + suffix, i -> "$" + i, i -> i >= 2 && i < 24)
                .reserving(20, 21, 22, 23)
                .ordinary(Value.of(1))
                .bits(register -> register.name().endsWith("_64") ? Long.SIZE : Integer.SIZE)
                .widening(this::signExtended)
                .with(Move.XOR, "xor {0}, {1}, {2}")
                .with(Move.SAVE, "s" + word + " {0}, 0({1})")
                .plain(1, "lbu {0}, {2}({1})", "sb {0}, {2}({1})")
                .plain(2, "lhu {0}, {2}({1})", "sh {0}, {2}({1})")
                .plain(4, "lw {0}, {2}({1})", "sw {0}, {2}({1})")
                .plain(8, "ld {0}, {2}({1})", "sd {0}, {2}({1})")
                .build();
    }

    /** Where a double is a pair of singles, the two may be renamed as one, so only the even ones are used. */
    private RiscBank singles(boolean paired) {
        return floats("single-precision registers", "F\\d+", 4, "s", "w")
                .members(32, i -> "F" + i, i -> "$f" + i, i -> !paired || i % 2 == 0)
                .reserving(26, 28, 30)
                .with(Move.TO_GENERAL, "mfc1 {0}, {1}")
                .with(Move.FROM_GENERAL, "mtc1 {1}, {0}")
                .build();
    }

    private Value signExtended(Register part, Value value) {
        return wide && !part.name().endsWith("_64") ? Value.of((value.word(0) << Integer.SIZE) >> Integer.SIZE) : value;
    }

    private RiscBank doubles(boolean paired) {
        String width = paired ? "" : "_64";
        String toGeneral = wide ? "dmfc1 {0}, {1}" : "mfc1 {0}, {1}";
        int step = paired ? 2 : 1;
        return floats("double-precision registers", "D\\d+" + width, 8, "d", "d")
                .members(32 / step, i -> "D" + i + width, i -> "$f" + step * i, _ -> true)
                .reserving(26 / step, 28 / step, 30 / step)
                .with(Move.TO_GENERAL, toGeneral)
                .with(Move.FROM_GENERAL, wide ? "dmtc1 {1}, {0}" : "mtc1 {1}, {0}\nmthc1 {1}, {0}")
                .build();
    }

    private RiscBank.Builder floats(String name, String names, int bytes, String format, String size) {
        return RiscBank.of(tables, name, Kind.VECTOR, names, bytes)
                .ordinary(Content.ORDINARY)
                .with(Trait.FITS_GENERAL)
                .with(Move.COPY, "mov." + format + " {0}, {1}")
                .with(Move.SET, "l" + size + "c1 {0}, 0({1})")
                .with(Move.SAVE, "s" + size + "c1 {0}, 0({1})")
                .plain(bytes, "l" + size + "c1 {0}, {2}({1})", "s" + size + "c1 {0}, {2}({1})");
    }

    private RiscBank control(String name, String number, String unit) {
        String write = unit.equals("c1") ? "ctc1 {2}, {0}" : "ctcmsa {0}, {2}";
        return RiscBank.of(tables, name, Kind.STATE, name, 4)
                .member(name, number)
                .with(Move.SET, "lw {2}, 0({1})\n" + write)
                .with(Move.SAVE, "cf" + unit + " {2}, {0}\nsw {2}, 0({1})")
                .build();
    }
}
