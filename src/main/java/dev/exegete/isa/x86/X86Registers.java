package dev.exegete.isa.x86;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.RegisterFile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Relates LLVM's x86 registers to register files, hardware numbers and assembly names. */
final class X86Registers {
    /** A register's storage, and how many bytes of it the name covers. */
    record Place(RegisterFile file, int number, int bytes) {
        /** LLVM's name for the feature that a CPU needs to have the register. */
        String feature() {
            if (file == RegisterFile.GENERAL && number >= 16) {
                return "egpr";
            }
            boolean vector = file == RegisterFile.VECTOR;
            if (file == RegisterFile.MASK || (vector && (bytes == 64 || number >= 16))) {
                return "avx512f";
            }
            return vector && bytes == 32 ? "avx" : "sse2";
        }
    }

    static final int RAX = 0;
    static final int RCX = 1;
    static final int RDX = 2;
    static final int RSP = 4;
    static final int RSI = 6;
    static final int RDI = 7;
    static final int COUNTER = 15;

    /** Carry, which cores rename apart from the other five flags. */
    static final Register CARRY = Register.unnamed("CF");

    static final Register OTHER_FLAGS = Register.unnamed("flags");

    /** Those that no instruction uses implicitly come early, and those that helpers use come last. */
    private static final List<Integer> GENERAL_ORDER = List.of(6, 7, 3, 8, 9, 10, 11, 5, 1, 2, 0, 12, 13, 14);

    private final Tables tables;
    private final int vectors;
    private final Map<Register, Place> places = new HashMap<>();
    private final Map<Place, Register> byPlace = new HashMap<>();
    private final Map<String, List<Register>> choices = new ConcurrentHashMap<>();

    /** Generated code uses the first so many {@code vectors}. */
    X86Registers(Tables tables, int vectors) {
        this.tables = tables;
        this.vectors = vectors;
        List<String> legacy = List.of("AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI");
        for (int number = 0; number < 32; number++) {
            if (number < 8) {
                String word = legacy.get(number);
                addGeneral(number, "R" + word, "E" + word, word, word.replace("X", "") + "L");
                add("MM" + number, RegisterFile.MMX, number, 8);
                add("K" + number, RegisterFile.MASK, number, 8);
                add("ST" + number, RegisterFile.X87, number, 10);
            } else {
                String name = "R" + number;
                addGeneral(number, name, name + "D", name + "W", name + "B");
            }
            add("XMM" + number, RegisterFile.VECTOR, number, 16);
            add("YMM" + number, RegisterFile.VECTOR, number, 32);
            add("ZMM" + number, RegisterFile.VECTOR, number, 64);
        }
    }

    private void addGeneral(int number, String... widestFirst) {
        for (int i = 0; i < widestFirst.length; i++) {
            add(widestFirst[i], RegisterFile.GENERAL, number, 8 >> i);
        }
    }

    private void add(String name, RegisterFile file, int number, int bytes) {
        Place place = new Place(file, number, bytes);
        places.put(tables.register(name), place);
        byPlace.put(place, tables.register(name));
    }

    Register named(String name) {
        return tables.register(name);
    }

    /** Empty for high bytes, segment, system and tile registers. */
    Optional<Place> find(Register register) {
        return Optional.ofNullable(places.get(register));
    }

    Place place(Register register) {
        return requireNonNull(places.get(register), register.name());
    }

    Register at(Place place) {
        return requireNonNull(byPlace.get(place));
    }

    Register general(int number) {
        return at(new Place(RegisterFile.GENERAL, number, 8));
    }

    /** One of the vectors that generated code uses, counted from the last, which is 1. */
    Register lastVector(int fromEnd, int bytes) {
        return at(new Place(RegisterFile.VECTOR, vectors - fromEnd, bytes));
    }

    RegisterClass pointers() {
        return tables.registerClass("GR64");
    }

    /** The members of a class that generated code may use, best first. Empty if Exegete does not allocate it. */
    List<Register> choices(RegisterClass members) {
        return choices.computeIfAbsent(
                members.name(),
                _ -> members.members().stream()
                        .filter(register -> rank(register) >= 0)
                        .sorted(Comparator.comparingInt(this::rank))
                        .toList());
    }

    private int rank(Register register) {
        Place place = places.get(register);
        // Helpers are VEX encoded and reach only the first sixteen vectors.
        if (place == null || (place.file() == RegisterFile.VECTOR && place.number() >= vectors)) {
            return -1;
        }
        int number = place.number();
        return switch (place.file()) {
            case GENERAL -> GENERAL_ORDER.indexOf(number);
            case VECTOR -> number == 0 ? 16 : number;
            // K0 cannot mask, and is the source of the breaker for the others.
            case MASK -> number == 0 ? -1 : number;
            case MMX -> number;
            case X87, FLAGS, OTHER, MEMORY -> -1;
        };
    }

    /** The AT&T name. */
    String text(Register register) {
        Place place = place(register);
        return place.file() == RegisterFile.X87
                ? "%st(" + place.number() + ")"
                : "%" + register.name().toLowerCase(Locale.ROOT);
    }

    /** The AT&T name of so many bytes of the same general or vector register. */
    String text(Register register, int bytes) {
        Place place = place(register);
        return text(at(new Place(place.file(), place.number(), bytes)));
    }

    /** Sets a whole general register without touching the flags. */
    String move(long value, Register to) {
        return X86Primitives.move(value, text(to, 8), text(to, 4));
    }
}
