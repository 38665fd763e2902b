package dev.exegete.isa.risc;

import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.Primitives;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.LlvmException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes and assembles the code around one loop, which reaches its own words through the general register {@code base}. */
record LoopText(Isa isa, LoopAssembly loops, RiscSemantics semantics, Assembler assembler, int base, long cells) {
    LoopText at(int register, long address) {
        return new LoopText(isa, loops, semantics, assembler, register, address);
    }

    Bytes assembled(String... lines) {
        return assembler.assemble(List.of(Code.text(lines))).getFirst().bytes();
    }

    /** Empty if an operand is out of range. */
    Optional<Bytes> tried(String line) {
        try {
            return Optional.of(
                    isa.llvm().assemble(loops.uncompressed(line), 0, null).text());
        } catch (LlvmException outOfRange) {
            return Optional.empty();
        }
    }

    String name(long register) {
        return semantics.numbers().member((int) register).text();
    }

    String emit(LoopAssembly.Idiom idiom, Object... operands) {
        return AssemblyText.fill(loops.pattern(idiom), operands);
    }

    String emit(Primitives.Operation operation, Object... operands) {
        return isa.assembly().emit(operation, operands);
    }

    String constant(String register, long value) {
        return isa.assembly().constant(register, value);
    }

    RiscBank.Plain plain(int bytes) {
        return isa.registers().general().plain(bytes).orElseThrow();
    }

    /** An access, by its template, to an address among the loop's own words. */
    String own(String template, String register, long address) {
        return AssemblyText.fill(template, register, name(base), address - cells);
    }

    String load(String register, long address) {
        return own(plain(Long.BYTES).load(), register, address);
    }

    String store(String register, long address) {
        return own(plain(Long.BYTES).store(), register, address);
    }

    /** Three general registers other than the base, for code that runs while the loop's own hold nothing. */
    List<String> temporaries() {
        Registers.Jobs jobs = isa.registers().jobs();
        return Stream.concat(jobs.temporaries().stream(), jobs.borrowed().stream())
                .filter(number -> number != base)
                .limit(3)
                .map(this::name)
                .toList();
    }
}
