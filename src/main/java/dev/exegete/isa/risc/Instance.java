package dev.exegete.isa.risc;

import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An instruction with its row of LLVM's table and its printed form, which shows much that the table does not. */
public record Instance(Opcode opcode, Inst inst, String text) {
    private static final Pattern BETWEEN_OPERANDS = Pattern.compile(", (?![^\\[{]*[]}])");

    public String name() {
        return opcode.name();
    }

    /** The first word of the text, which may be that of an alias. */
    public String mnemonic() {
        int blank = text.indexOf(' ');
        return blank < 0 ? text : text.substring(0, blank);
    }

    /** Its operands as they are printed. A list in braces, or an address in brackets, is one. */
    public List<String> spelled() {
        String rest = text.substring(mnemonic().length()).strip();
        return rest.isEmpty() ? List.of() : List.of(BETWEEN_OPERANDS.split(rest));
    }

    public long lastImmediate() {
        return ((Operand.Immediate) operand(immediates().getLast())).value();
    }

    public Operand operand(int index) {
        return inst.operands().get(index);
    }

    Stream<Operand> reads() {
        return Stream.concat(inst.operands().stream().skip(opcode.outputs()), opcode.implicitReads().stream());
    }

    Stream<Operand> writes() {
        return Stream.concat(inst.operands().stream().limit(opcode.outputs()), opcode.implicitWrites().stream());
    }

    /** The places of the operands that are read and pass the test. */
    public List<Integer> inputs(Predicate<Operand> test) {
        return IntStream.range(opcode.outputs(), inst.operands().size())
                .filter(index -> test.test(operand(index)))
                .boxed()
                .toList();
    }

    /** The places of the immediates. */
    public List<Integer> immediates() {
        return inputs(Operand.Immediate.class::isInstance);
    }
}
