package dev.exegete.loops;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the registers of an iteration advance by, from LLVM's tables and text alone, which every target has. That shows whether two
 * loops do the same work in an iteration: unrolling or vectorising changes it.
 *
 * @param sizes those of the registers that loads and stores use, or if none of those advances, of the counters
 * @param inBytes whether they are those of addresses, no index is scaled, and no other address moves
 */
record Steps(SortedSet<Long> sizes, boolean inBytes) {
    private static final Pattern NUMBER = Pattern.compile("(?<![\\w%.$])[$#]?-?(0x\\p{XDigit}{1,15}|\\d{1,15})\\b");

    /** An address of Arm that changes its base, before or after the access. */
    private static final Pattern WRITE_BACK = Pattern.compile("!|\\], #");

    /** A shifted index of Arm, or a scaled one of x86. */
    private static final Pattern SCALED = Pattern.compile("(ls[lr]|xtw) #[1-9][^\\[]*\\]|,[248]\\)");

    /** LLVM's names for sums with a constant, on the targets that it models. Those that also branch count down by one. */
    private static final Pattern ADDS =
            Pattern.compile("(t2?|C_|D)?(ADD|SUB|INC|DEC|LEA)\\w*|AL?G?[HF]IK?|LAY?|BRCTG?");

    private record Step(Decoded decoded, Opcode opcode, List<Register> reads, List<Register> writes) {
        boolean accesses() {
            return opcode.is(Opcode.Trait.LOADS) || opcode.is(Opcode.Trait.STORES);
        }

        boolean readsAny(List<Register> registers) {
            return reads.stream().anyMatch(read -> read.overlapsAny(registers));
        }
    }

    static Steps of(Llvm llvm, Bytes iteration) {
        List<Decoded> decoded = llvm.decode(iteration);
        Iterator<Opcode> opcodes = llvm.describe(
                        decoded.stream().map(each -> each.inst().opcode()).toList())
                .iterator();
        List<Step> code =
                decoded.stream().map(each -> step(each, opcodes.next())).toList();
        SortedSet<Long> addresses = new TreeSet<>();
        SortedSet<Long> counters = new TreeSet<>();
        List<Register> stepped = new ArrayList<>();
        List<Register> computed = new ArrayList<>();
        for (Register register :
                code.stream().flatMap(step -> step.writes.stream()).distinct().toList()) {
            List<OptionalLong> steps = code.stream()
                    .filter(step -> register.overlapsAny(step.writes))
                    .map(step ->
                            advance(step, register, llvm.tables().dataModel().pointerBytes()))
                    .toList();
            boolean regular = steps.stream().allMatch(OptionalLong::isPresent);
            (regular ? stepped : computed).add(register);
            if (regular) {
                boolean addressing =
                        code.stream().anyMatch(step -> step.accesses() && register.overlapsAny(step.reads));
                (addressing ? addresses : counters)
                        .add(steps.stream().mapToLong(OptionalLong::getAsLong).sum());
            }
        }
        if (addresses.isEmpty()) {
            // A low-overhead loop counts by one in no register that it names.
            counters.remove(1L);
            return new Steps(counters, false);
        }
        return new Steps(
                addresses,
                code.stream()
                        .filter(Step::accesses)
                        .noneMatch(step -> SCALED.matcher(step.decoded.text()).find()
                                || (step.readsAny(computed) && !step.readsAny(stepped))));
    }

    private static Step step(Decoded decoded, Opcode opcode) {
        List<Operand> operands = decoded.inst().operands();
        int outputs = Math.min(opcode.outputs(), operands.size());
        return new Step(
                decoded,
                opcode,
                registers(operands.subList(outputs, operands.size())),
                registers(operands.subList(0, outputs)));
    }

    private static List<Register> registers(List<Operand> operands) {
        return operands.stream()
                .filter(operand -> operand instanceof Register && !operand.equals(Register.NONE))
                .map(Register.class::cast)
                .filter(register -> !register.name().equals("CPSR"))
                .toList();
    }

    /** How far an instruction moves a register that it writes, in either direction. Empty unless that is a constant. */
    private static OptionalLong advance(Step step, Register register, int wordBytes) {
        String text = step.decoded.text();
        boolean steps = step.accesses()
                ? WRITE_BACK.matcher(text).find()
                : ADDS.matcher(step.opcode.name()).matches() && step.reads.size() == 1;
        if (!steps || !register.overlapsAny(step.reads)) {
            return OptionalLong.empty();
        }
        if (step.opcode.is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return OptionalLong.of(1);
        }
        Optional<String> number = NUMBER.matcher(text.replaceAll("\\{.*\\}|:\\d+", ""))
                .results()
                .map(found -> found.group(1))
                .reduce((_, last) -> last);
        if (number.isPresent()) {
            return OptionalLong.of(Long.decode(number.get()));
        }
        return OptionalLong.of(step.accesses() ? listed(text, wordBytes) : 1);
    }

    /** The bytes of an Arm register list. */
    private static long listed(String text, int wordBytes) {
        return Stream.of(text.replaceFirst("^[^{]*\\{([^}]*)\\}.*", "$1").split(", "))
                .mapToLong(name -> switch (name.charAt(0)) {
                    case 'q' -> 2 * Long.BYTES;
                    case 'd' -> Long.BYTES;
                    default -> wordBytes;
                })
                .sum();
    }

    /** The most bytes that an address advances by. */
    Optional<Long> stride() {
        return inBytes && sizes.getLast() > 0 ? Optional.of(sizes.getLast()) : Optional.empty();
    }

    String spelled() {
        return sizes.toString();
    }
}
