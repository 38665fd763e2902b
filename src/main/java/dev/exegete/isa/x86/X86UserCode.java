package dev.exegete.isa.x86;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Abi;
import dev.exegete.isa.UserCode;
import dev.exegete.isa.x86.X86Registers.Place;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.RegisterFile;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** User code on x86-64. */
record X86UserCode(X86Registers registers, Set<String> features) implements UserCode {
    /** The registers outside any file that can be set, with their sizes in bytes. */
    private static final Map<String, Integer> CONTROL = Map.of("EFLAGS", 4, "MXCSR", 4, "FPCW", 2, "FS", 8, "GS", 8);

    private static final Map<String, String> OTHER_NAMES = Map.of("FS_BASE", "FS", "GS_BASE", "GS", "RFLAGS", "EFLAGS");
    private static final List<String> HIGH_BYTES = List.of("AH", "CH", "DH", "BH");

    @Override
    public Routine prepare(Bytes code, List<Reference> references, long spare, boolean placed) {
        return X86Relinker.relink(code, references, spare, placed, registers, features);
    }

    @Override
    public List<RegisterValue> define(List<RegisterValue> earlier, Register named, BigInteger number, int bits) {
        String name = OTHER_NAMES.getOrDefault(named.name(), named.name().replaceFirst("^FP(?=\\d)", "ST"));
        int high = HIGH_BYTES.indexOf(name);
        Register register = high >= 0 ? registers.at(new Place(RegisterFile.GENERAL, high, 1)) : registers.named(name);
        int size = Byte.SIZE * size(register);
        if (number.bitLength() > size) {
            throw new BadInputException(
                    "the value has " + number.bitLength() + " bits, and " + name + " holds " + size);
        }
        Optional<Place> place = registers.find(register);
        RegisterFile kind = place.map(Place::file).orElse(RegisterFile.FLAGS);
        need(register, place);

        BigInteger content = number;
        if (kind == RegisterFile.VECTOR && bits < size && number.testBit(bits - 1)) {
            content = number.subtract(BigInteger.ONE.shiftLeft(bits)); // As in llvm-exegesis, "ff" is all ones.
        } else if (kind == RegisterFile.GENERAL) {
            register = registers.general(place.orElseThrow().number());
            int shift = high >= 0 ? Byte.SIZE : 0;
            content = size >= Integer.SIZE ? number : merged(earlier, register, number, shift, size);
        }
        Register whole = register;
        Value value = Value.of(content, size);
        // A narrower vector register leaves the rest of an earlier, wider one as it is.
        return Stream.concat(
                        earlier.stream().filter(old -> old.register() != whole),
                        Stream.of(new RegisterValue(whole, value)))
                .toList();
    }

    /** A write to 8 or 16 bits keeps the rest of the register. */
    private static BigInteger merged(
            List<RegisterValue> earlier, Register whole, BigInteger number, int shift, int size) {
        long old = earlier.stream()
                .filter(value -> value.register() == whole)
                .mapToLong(value -> value.value().word(0))
                .findFirst()
                .orElse(0);
        long mask = ((1L << size) - 1) << shift;
        return BigInteger.valueOf((old & ~mask) | number.longValue() << shift);
    }

    private int size(Register register) {
        Integer control = CONTROL.get(register.name());
        return control != null
                ? control
                : registers
                        .find(register)
                        .orElseThrow(() -> new BadInputException("register " + register + " cannot be set"))
                        .bytes();
    }

    private boolean isIn(RegisterFile file, Register register) {
        return registers.find(register).map(Place::file).equals(Optional.of(file));
    }

    private void need(Register register, Optional<Place> place) {
        String feature = place.map(Place::feature).orElse(register.name().matches("[FG]S") ? "fsgsbase" : "sse2");
        if (!features.contains(feature)) {
            throw new BadInputException("register " + register + " needs " + feature + ", which this CPU lacks");
        }
    }

    @Override
    public String digits(RegisterValue value) {

        String all = value.value().bytes(size(value.register())).reversed().hex();
        return isIn(RegisterFile.VECTOR, value.register()) ? all : all.replaceFirst("^0+(?=.)", "");
    }

    @Override
    public Register scratchPointer() {
        return registers.general(X86Registers.RDI);
    }

    /** Never RSP, which set-up borrows after the count has been loaded. */
    @Override
    public Loop loop(List<Register> taken, @Nullable Register wanted, boolean keepsFlags) {
        IntStream first = Stream.ofNullable(wanted)
                .flatMap(register -> registers.find(register).stream())
                .filter(place -> place.file() == RegisterFile.GENERAL)
                .mapToInt(Place::number);
        Optional<Register> counter = IntStream.concat(
                        first, IntStream.iterate(X86Registers.COUNTER, number -> number >= 0, number -> number - 1))
                .filter(number -> number != X86Registers.RSP)
                .mapToObj(registers::general)
                .filter(register -> !register.overlapsAny(taken))
                .findFirst();
        return new Loop(counter.orElse(null), keepsFlags);
    }

    @Override
    public Optional<Code> rewind(Register register, long start) {
        if (start != (int) start || !isIn(RegisterFile.GENERAL, register)) {
            return Optional.empty();
        }
        String wide = registers.text(register, 8);
        return Optional.of(Code.text(
                "movzbl " + registers.text(register, 1) + ", " + registers.text(register, 4),
                "leaq " + (start & ~0xffL) + "(" + wide + "), " + wide));
    }

    @Override
    public Abi abi() {
        return X86Target.ABI;
    }
}
