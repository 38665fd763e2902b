package dev.exegete.isa.riscv;

import dev.exegete.code.RegisterValue;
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
import java.util.Set;

/** RISC-V's register files. X31 counts trips, and X29 and X30 are the harness's. V0 is kept for masks. */
final class RvRegisters {
    private static final int LONGEST_VECTOR_BYTES = 512;
    private static final long BOX = -1;

    private RvRegisters() {}

    static Registers of(Tables tables) {
        Set<String> features = tables.enabledFeatures();
        List<RiscBank> files = new ArrayList<>(List.of(general(tables)));
        if (features.contains("f")) {
            files.addAll(List.of(floats(tables, features.contains("d")), csr(tables, "FRM"), csr(tables, "FFLAGS")));
        }
        if (features.contains("zve32x")) {
            files.addAll(vectors(tables));
        }
        return new Registers(
                files,
                new Registers.Jobs(31, List.of(30, 29), List.of(6, 7, 28), 10),
                "[FV]\\d.*|VL|VTYPE|VXRM|FRM|FFLAGS");
    }

    private static RiscBank general(Tables tables) {
        return RiscBank.of(tables, "general registers", Kind.GENERAL, "X[1-9]\\d?(_[HW]|_X\\d+)?", 8)
                .members(32, i -> "X" + i, i -> "x" + i, i -> i >= 5 && i < 29)
                .reserving(25, 26, 27, 28)
                .ordinary(Value.of(1))
                .with(Trait.SIGN_EXTENDS)
                .with(Move.XOR, "xor {0}, {1}, {2}")
                .with(Move.SAVE, "sd {0}, 0({1})")
                .plain(1, "lbu {0}, {2}({1})", "sb {0}, {2}({1})")
                .plain(2, "lhu {0}, {2}({1})", "sh {0}, {2}({1})")
                .plain(4, "lw {0}, {2}({1})", "sw {0}, {2}({1})")
                .plain(8, "ld {0}, {2}({1})", "sd {0}, {2}({1})")
                .build();
    }

    /** Sign injection is an exclusive or of one bit. A narrow number counts only if all the bits above it are ones. */
    private static RiscBank floats(Tables tables, boolean doubles) {
        String letter = doubles ? "d" : "w";
        String precision = doubles ? "d" : "s";
        String suffix = doubles ? "_D" : "_F";
        String names = doubles ? "F\\d+_[HFD]" : "F\\d+_[HF]";
        return RiscBank.of(tables, "floating-point registers", Kind.VECTOR, names, doubles ? 8 : 4)
                .members(32, i -> "F" + i + suffix, i -> "f" + i, _ -> true)
                .reserving(29, 30, 31)
                .ordinary(Content.ORDINARY)
                .bits(RvRegisters::floatBits)
                .widening(RvRegisters::nanBoxed)
                .with(Move.XOR, "fsgnjx." + precision + " {0}, {1}, {2}")
                .with(Move.TO_GENERAL, "fmv.x." + letter + " {0}, {1}")
                .with(Move.FROM_GENERAL, "fmv." + letter + ".x {0}, {1}")
                .with(Move.SET, "fl" + letter + " {0}, 0({1})")
                .with(Move.SAVE, "fs" + letter + " {0}, 0({1})")
                .plain(4, "flw {0}, {2}({1})", "fsw {0}, {2}({1})")
                .plain(8, "fld {0}, {2}({1})", "fsd {0}, {2}({1})")
                .build();
    }

    private static Value nanBoxed(Register part, Value value) {
        return floatBits(part) == Long.SIZE ? value : Value.of(value.word(0) | BOX << floatBits(part));
    }

    static int floatBits(Register register) {
        int wider = register.name().endsWith("_F") ? 32 : 64;
        return register.name().endsWith("_H") ? 16 : wider;
    }

    /** Vectors have no exclusive or here, since what it covers and costs would depend on the vector type. */
    private static List<RiscBank> vectors(Tables tables) {
        Value usual = new VectorType(32, VectorType.M1, true, true).value();
        return List.of(
                RiscBank.of(tables, "vectors", Kind.VECTOR, "V\\d+(M\\d)?(_V\\d+(M\\d)?)*", LONGEST_VECTOR_BYTES)
                        .members(32, i -> "V" + i, i -> "v" + i, i -> i > 0)
                        .with(Trait.SCALABLE)
                        .ordinary(Content.ORDINARY)
                        .needing(new RegisterValue(tables.register("VTYPE"), usual))
                        .with(Move.TO_GENERAL, "vmv.x.s {0}, {1}")
                        .with(Move.FROM_GENERAL, "vmv.s.x {0}, {1}")
                        .with(Move.SET, "vl1re8.v {0}, ({1})")
                        .with(Move.SAVE, "vs1r.v {0}, ({1})")
                        .build(),
                RiscBank.of(tables, "VL", Kind.STATE, "VL", 8)
                        .member("VL", "vl")
                        .ordinary(Value.ONES)
                        .setter(value ->
                                Optional.of("csrr {2}, vtype\nli {1}, " + value.word(0) + "\nvsetvl zero, {1}, {2}"))
                        .with(Move.SAVE, "csrr {2}, vl\nsd {2}, 0({1})")
                        .build(),
                RiscBank.of(tables, "VTYPE", Kind.STATE, "VTYPE", 8)
                        .member("VTYPE", "vtype")
                        .ordinary(usual)
                        .setter(value -> VectorType.of(value).map(type -> "vsetvli {1}, zero, " + type.text()))
                        .with(Move.SET, "ld {2}, 0({1})\nvsetvl {1}, zero, {2}")
                        .with(Move.SAVE, "csrr {2}, vtype\nsd {2}, 0({1})")
                        .build(),
                csr(tables, "VXRM"));
    }

    private static RiscBank csr(Tables tables, String name) {
        return RiscBank.of(tables, name, Kind.STATE, name, 8)
                .member(name, name.toLowerCase(Locale.ROOT))
                .bits(_ -> 5)
                .setter(value -> Optional.of("csrwi {0}, " + value.word(0)))
                .with(Move.SAVE, "csrr {2}, {0}\nsd {2}, 0({1})")
                .build();
    }
}
