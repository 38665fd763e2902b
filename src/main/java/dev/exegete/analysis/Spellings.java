package dev.exegete.analysis;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Disassembly;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.RoundTrip;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * How opcodes are written in assembly, so that a line of it can be looked up without an assembler.
 *
 * @param forms by opcode, its text in each dialect and with each condition, as in {@code popcnt <GR64>, <GR64>}
 * @param registers the members of each class that stands in a form
 * @param synonyms other names of mnemonics, each with the one in the forms
 */
public record Spellings(
        Map<String, List<String>> forms, Map<String, List<String>> registers, Map<String, String> synonyms) {
    private static final int DIALECTS = 2;

    /** Vector comparisons have 32 predicates, and the next value shows the form that names none. */
    private static final int LAST_CONDITION = 32;

    /** A word, or a register of a stack, as in {@code st(1)}. */
    private static final Pattern WORD = Pattern.compile("\\w+(\\(\\d\\))?");

    private record Encoded(Instruction example, Bytes bytes, String mnemonic) {}

    /** An instruction that LLVM cannot encode has no form. */
    static Spellings of(Llvm llvm, Collection<Instruction> examples, Map<String, String> synonyms) {
        Map<String, List<Encoded>> probes = byOpcode(encoded(llvm, examples, 1));
        List<Instruction> conditional = probes.values().stream()
                .filter(mnemonics -> mnemonics.size() > 1)
                .map(mnemonics -> mnemonics.getFirst().example())
                .toList();
        probes.putAll(byOpcode(encoded(llvm, conditional, LAST_CONDITION)));
        List<Encoded> all = probes.values().stream().flatMap(List::stream).toList();
        var spellings = new Spellings(new TreeMap<>(), new TreeMap<>(), synonyms);
        for (int dialect = 0; dialect < DIALECTS; dialect++) {
            Iterator<Disassembly> texts = llvm.disassemble(
                            all.stream().map(Encoded::bytes).toList(), dialect)
                    .iterator();
            all.forEach(each -> spellings.add(each.example(), texts.next().text()));
        }
        return spellings;
    }

    /** One for each mnemonic. */
    private static Map<String, List<Encoded>> byOpcode(List<Encoded> all) {
        Map<String, List<Encoded>> byOpcode = new TreeMap<>();
        for (Encoded each : all) {
            List<Encoded> known =
                    byOpcode.computeIfAbsent(each.example().opcode().name(), _ -> new ArrayList<>());
            if (known.stream().noneMatch(other -> other.mnemonic().equals(each.mnemonic()))) {
                known.add(each);
            }
        }
        return byOpcode;
    }

    /** Each example as it ran, and with the conditions up to {@code last} that leave it the same opcode. */
    private static List<Encoded> encoded(Llvm llvm, Collection<Instruction> examples, int last) {
        Iterator<Encoding> asItRan =
                llvm.encode(examples.stream().map(Instruction::inst).toList()).iterator();
        List<Encoded> encoded = new ArrayList<>();
        List<Instruction> changed = new ArrayList<>();
        for (Instruction example : examples) {
            if (asItRan.next() instanceof Encoding.Encoded(Bytes bytes, String text)) {
                encoded.add(new Encoded(example, bytes, mnemonic(text)));
            }
            withConditions(example.inst(), last)
                    .forEach(inst -> changed.add(new Instruction(inst, example.opcode(), example.resolution())));
        }
        Iterator<Optional<RoundTrip>> trips =
                llvm.roundTrip(changed.stream().map(Instruction::inst).toList()).iterator();
        for (Instruction each : changed) {
            trips.next()
                    .filter(trip ->
                            trip.decoded().inst().opcode() == each.inst().opcode())
                    .ifPresent(trip -> encoded.add(new Encoded(
                            each, trip.bytes(), mnemonic(trip.decoded().text()))));
        }
        return encoded;
    }

    private static String mnemonic(String text) {
        return text.split(" ", 2)[0];
    }

    /** LLVM keeps a condition as an immediate, which is the first operand or the last. */
    private static Stream<Inst> withConditions(Inst inst, int last) {
        int count = inst.operands().size();
        return IntStream.range(0, count)
                .filter(at -> (at == 0 || at == count - 1) && inst.operands().get(at) instanceof Operand.Immediate)
                .boxed()
                .flatMap(at -> LongStream.rangeClosed(0, last).mapToObj(condition -> {
                    List<Operand> operands = new ArrayList<>(inst.operands());
                    operands.set(at, new Operand.Immediate(condition));
                    return new Inst(inst.opcode(), inst.prefixes(), operands);
                }));
    }

    private void add(Instruction example, String text) {
        Map<String, RegisterClass> classes = new HashMap<>();
        List<Opcode.OperandType> types = example.opcode().operands();
        List<Operand> operands = example.inst().operands();
        for (int i = 0; i < Math.min(types.size(), operands.size()); i++) {
            if (types.get(i) instanceof Opcode.OperandType.InClass(RegisterClass members)
                    && operands.get(i) instanceof Register register) {
                classes.put(word(register), members);
            }
        }
        String line = text.replaceAll("#[ \\t].*", "").replaceAll("\\s+", " ").strip();
        String form = WORD.matcher(line).replaceAll(word -> {
            RegisterClass members = classes.get(word.group().replaceAll("[()]", ""));
            if (members == null) {
                return word.group();
            }
            registers.computeIfAbsent(
                    members.name(),
                    _ -> members.members().stream().map(Spellings::word).toList());
            return "<" + members.name() + ">";
        });
        List<String> known = forms.computeIfAbsent(example.opcode().name(), _ -> new ArrayList<>());
        if (!known.contains(form)) {
            known.add(form);
        }
    }

    private static String word(Register register) {
        return register.name().toLowerCase(Locale.ROOT);
    }
}
