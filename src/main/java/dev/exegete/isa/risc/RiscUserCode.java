package dev.exegete.isa.risc;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Abi;
import dev.exegete.isa.UserCode;
import dev.exegete.isa.risc.RiscBank.Member;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** User code on a load-store instruction set. */
record RiscUserCode(Isa isa, Registers registers) implements UserCode {

    @Override
    public Routine prepare(Bytes code, List<Reference> references, long spare, boolean placed) {
        return Flow.routine(isa, RiscRelinker.relink(isa, code, references, spare));
    }

    /** A part of a register defines all of it, as a write to that part does. */
    @Override
    public List<RegisterValue> define(List<RegisterValue> earlier, Register register, BigInteger number, int bits) {
        RiscBank file = registers
                .file(register)
                .orElseThrow(() -> new BadInputException(
                        registers.isAbsent(register)
                                ? "this CPU has no register " + register
                                : "register " + register + " cannot be set"));
        List<Member> parts = file.parts(register);
        if (parts.size() > 1) {
            throw new BadInputException(register + " is several registers; define each of them");
        }
        int size = file.bits(register);
        if (number.bitLength() > size) {
            throw new BadInputException(
                    "the value has " + number.bitLength() + " bits, and " + register + " holds " + size);
        }
        boolean negative = file.is(RiscBank.Trait.SIGN_EXTENDS) && bits < size && number.testBit(bits - 1);
        BigInteger content = negative ? number.subtract(BigInteger.ONE.shiftLeft(bits)) : number;
        int period = file.is(RiscBank.Trait.SCALABLE) ? Math.min(bits, size) : Byte.SIZE * file.bytes();
        Value value = Value.of(content, period);
        Register whole = parts.getFirst().register();
        return Stream.concat(
                        earlier.stream().filter(old -> !old.register().overlaps(whole)),
                        Stream.of(new RegisterValue(whole, file.widened(register, value))))
                .toList();
    }

    @Override
    public Abi abi() {
        return isa.abi();
    }

    @Override
    public String digits(RegisterValue value) {
        RiscBank file = registers.file(value.register()).orElseThrow();
        boolean scalable = file.is(RiscBank.Trait.SCALABLE);
        String all = value.value()
                .bytes(scalable ? Long.BYTES * value.value().words().size() : file.bytes())
                .reversed()
                .hex();
        String needless = file.is(RiscBank.Trait.SIGN_EXTENDS) ? "^0+(?=[0-7])" : "^0+(?=.)";
        return scalable ? all : all.replaceFirst(needless, "");
    }

    @Override
    public Register scratchPointer() {
        return registers.general(registers.jobs().scratch()).register();
    }

    @Override
    public Loop loop(List<Register> taken, @Nullable Register wanted, boolean keepsFlags) {
        Member usual = registers.general(registers.jobs().counter());
        List<Member> able = Stream.concat(
                        Stream.of(usual),
                        registers.general().members().reversed().stream().filter(Member::free))
                .toList();
        Stream<Member> asked = able.stream()
                .filter(member -> wanted != null && member.register().overlaps(wanted));
        Member counter = Stream.concat(asked, able.stream())
                .filter(member -> !member.register().overlapsAny(taken))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "it leaves no general register to count the loop in; leave " + usual.register() + " free"));
        return new Loop(counter.register(), keepsFlags);
    }

    @Override
    public Optional<Code> rewind(Register register, long start) {
        return registers.isGeneral(register) && start >= 0 && start == (int) start
                ? Optional.of(Code.text(isa.assembly().rewind(registers.text(register), (int) start)))
                : Optional.empty();
    }
}
