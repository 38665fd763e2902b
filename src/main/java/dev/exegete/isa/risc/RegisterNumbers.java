package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Numbers the registers of all files: the general ones with the stack pointer first. A scalable vector has the number of its low part. */
final class RegisterNumbers {
    private final Registers registers;
    private final List<RiscBank.Member> members = new ArrayList<>();
    private final Map<RiscBank.Member, Integer> numbers = new HashMap<>();
    private final List<RiscBank> files = new ArrayList<>();
    private final int general;

    RegisterNumbers(Isa isa) {
        this.registers = isa.registers();
        add(registers.general());
        registers.files().stream()
                .filter(file -> file.kind() == RiscBank.Kind.STATE
                        && file.members()
                                .getFirst()
                                .text()
                                .equals(isa.assembly().stackPointer()))
                .forEach(this::add);
        this.general = members.size();
        registers.files().stream().filter(file -> !files.contains(file)).forEach(this::add);
    }

    private void add(RiscBank file) {
        for (RiscBank.Member member : file.members()) {
            int number = IntStream.range(0, file.is(RiscBank.Trait.SCALABLE) ? members.size() : 0)
                    .filter(earlier -> members.get(earlier).register().overlaps(member.register()))
                    .findFirst()
                    .orElse(members.size());
            numbers.put(member, number);
            if (number == members.size()) {
                members.add(member);
                files.add(file);
            }
        }
    }

    int general() {
        return general;
    }

    int count() {
        return members.size();
    }

    RiscBank file(int number) {
        return files.get(number);
    }

    RiscBank.Member member(int number) {
        return members.get(number);
    }

    /** Those that a register covers. */
    Stream<Integer> all(Register register) {
        return registers.file(register).stream()
                .flatMap(file -> file.parts(register).stream())
                .map(member -> requireNonNull(numbers.get(member)));
    }

    OptionalInt of(Register register) {
        return all(register).mapToInt(Integer::intValue).findFirst();
    }

    /** Of some operands, without the modes and status that are zero unless code sets them. */
    Set<Integer> carrying(Stream<Operand> operands) {
        return operands.filter(Register.class::isInstance)
                .flatMap(operand -> all((Register) operand))
                .filter(number -> number < general
                        || file(number).kind() != RiscBank.Kind.STATE
                        || !file(number).ordinary().isZero())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
