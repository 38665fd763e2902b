package dev.exegete.isa.risc;

import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Scratch;
import dev.exegete.code.Setup;
import dev.exegete.code.Value;
import dev.exegete.isa.CoreProbes;
import dev.exegete.isa.CoreProbes.Piece;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Llvm;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Experiments on the core of a load-store instruction set, from the assembly of each piece that it has. Many such cores have one
 * floating-point divider, so the second slow chain is of integer divisions. Those wait in the integer scheduler, whose size then does not show.
 */
public record RiscCoreProbes(Llvm llvm, Description description) implements CoreProbes {
    /** What a register holds at the start. */
    public enum Role {
        ZERO(0),
        ONE(1),
        /** The base of loads, and of stores that are loaded again. */
        BASE(Scratch.ADDRESS),
        /** The address of a word that stays zero. */
        CHASED(Scratch.ADDRESS + 2048),
        /** The address of a word that holds its own address. */
        POINTER(Scratch.ADDRESS + 2304),
        /** The base of other stores. No load from {@link #BASE} has the same low twelve bits. */
        STORED(Scratch.ADDRESS + 3072),
        STACK(Scratch.ADDRESS + 0x8000),
        /** Of Knuth's MMIX generator. */
        MULTIPLIER(6_364_136_223_846_793_005L),
        INCREMENT(1_442_695_040_888_963_407L),
        /** An integer whose quotient by one has all its bits to be worked out. */
        LARGE(0x7654321076543211L),
        /** A dividend, and a divisor just above one. Neither is so round that a divider finishes early. */
        DIVIDEND(Double.doubleToLongBits(Math.PI)),
        DIVISOR(Double.doubleToLongBits(1) + 0x123);

        private final long value;

        Role(long value) {
            this.value = value;
        }
    }

    /** What an instruction set says of its probes. */
    public interface Description {
        /** By LLVM's names. */
        Map<String, Role> registers();

        Optional<String> text(Piece piece, int offset);

        /** Sets the count of a loop of its own and the way back, and ends in a jump of four bytes that {@link #jump} fills in. */
        String entry(int trips);

        Code.Patch jump();

        /** Counts down, goes back over so many bytes unless the count is zero, and then takes the way back. */
        String close(int loopBytes);
    }

    @Override
    public boolean has(Piece piece) {
        return description.text(piece, 0).isPresent();
    }

    @Override
    public boolean slowChainsAreAlike() {
        return false;
    }

    @Override
    public Setup setup(Set<Piece> pieces) {
        List<RegisterValue> values = new TreeMap<>(description.registers())
                .entrySet().stream()
                        .map(each -> new RegisterValue(
                                llvm.tables().findRegister(each.getKey()).orElseThrow(),
                                Value.of(each.getValue().value)))
                        .toList();
        long pointer = Role.POINTER.value;
        boolean chases = Stream.of(Piece.POINTER_CHASE, Piece.LOAD_CHAIN, Piece.LATE_STORE)
                .anyMatch(pieces::contains);
        return new Setup(
                values,
                chases ? List.of(new MemoryFill(pointer, Long.BYTES, Value.of(pointer))) : List.of(),
                List.of());
    }

    @Override
    public Code code(Piece piece, int offset) {
        return Code.text(description.text(piece, offset).orElseThrow());
    }

    @Override
    public Code loop(List<Code> body, int trips, int lineOffset) {
        Bytes inner = assembled(body);
        Bytes close = assembled(List.of(Code.text(description.close(inner.size()))));
        return new Code.Scaled(
                new Code.Raw(Bytes.join(List.of(inner, close)), "loop"),
                lineOffset,
                List.of(entry(trips), entry(2 * trips)));
    }

    private Code.Raw entry(int trips) {
        Bytes code = assembled(List.of(Code.text(description.entry(trips))));
        return new Code.Raw(
                code, "entry", List.of(new Code.Distance(code.size() - Integer.BYTES, 0, description.jump())));
    }

    private Bytes assembled(List<Code> pieces) {
        return Bytes.join(new Assembler(llvm)
                .assemble(pieces).stream().map(Encoding.Encoded::bytes).toList());
    }
}
