package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.Templates;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import dev.exegete.llvm.RoundTrip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds a valid instance of each opcode. LLVM's tables do not say which immediates are legal, nor which CPUs have an
 * opcode; but its disassembler knows both, so an instance is valid if its bytes are read back as the same instruction.
 */
public final class Prober {
    /** The first immediate and all later ones, in the order that they are tried. */
    private static final List<List<Integer>> GUESSES =
            List.of(List.of(0), List.of(1), List.of(4), List.of(16), List.of(32, 1), List.of(1, 33));

    private static final Pattern DIGITS = Pattern.compile("-?(0x\\p{XDigit}+|\\d+)");

    private final Isa isa;
    private final Llvm llvm;
    private final List<String> mnemonics;

    public Prober(Isa isa) {
        this.isa = isa;
        this.llvm = isa.llvm();
        this.mnemonics = llvm.mnemonics(0);
    }

    /** Whether the opcode has any text. Some that are only the compiler's are not marked so, and print as a comment. */
    boolean isSpelled(Opcode opcode) {
        String mnemonic = mnemonics.get(opcode.id()).strip();
        return !mnemonic.isEmpty() && !mnemonic.startsWith("#");
    }

    /** For each request an instance, unless this CPU has none. */
    public List<Optional<Instance>> probe(List<Templates.Request> requests) {
        List<Optional<Instance>> found = new ArrayList<>(Collections.nCopies(requests.size(), Optional.empty()));
        for (List<Integer> guess : GUESSES) {
            Map<Integer, Instance> drafts = new LinkedHashMap<>();
            for (int i = 0; i < requests.size(); i++) {
                if (found.get(i).isEmpty()) {
                    drafts.put(i, draft(requests.get(i), guess));
                }
            }
            confirmed(drafts).forEach((i, instance) -> found.set(i, Optional.of(instance)));
        }
        int most = found.stream()
                .flatMap(Optional::stream)
                .mapToInt(each -> each.immediates().size())
                .max()
                .orElse(0);
        for (int which = 0; which < most; which++) {
            avoidZero(requests, found, which);
        }
        return found;
    }

    /** Distinct registers, and guessed immediates. It has no text yet. */
    public Instance draft(Templates.Request request, List<Integer> guess) {
        Opcode opcode = request.opcode();
        Inst example = request.example();
        List<Operand> given = example == null ? List.of() : example.operands();
        List<Integer> values = isa.rules().immediates(opcode).orElse(guess);
        List<Operand> operands = new ArrayList<>();
        List<Register> taken = new ArrayList<>();
        int immediates = 0;
        for (Opcode.OperandType type : opcode.operands()) {
            switch (type) {
                case Opcode.OperandType.Tied tied -> operands.add(operands.get(tied.to()));
                case Opcode.OperandType.Unclassed _
                when operands.size() < given.size() -> operands.add(given.get(operands.size()));
                case Opcode.OperandType.Unclassed _ ->
                    operands.add(new Operand.Immediate(values.get(Math.min(immediates++, values.size() - 1))));
                case Opcode.OperandType.InClass(RegisterClass members) -> {
                    List<Register> choices = isa.registers().choices(members);
                    taken.add(choices.stream()
                            .filter(each -> !each.overlapsAny(taken))
                            .findFirst()
                            .orElse(choices.getFirst()));
                    operands.add(taken.getLast());
                }
            }
        }
        return new Instance(opcode, new Inst(opcode.id(), 0, List.copyOf(operands)), "");
    }

    /**
     * Adding or shifting by zero is a move, which a core may treat apart. So a zero becomes one wherever that changes
     * only a number in the text, or gives the opcode its own name back. That leaves conditions and optional shifts alone.
     */
    private void avoidZero(List<Templates.Request> requests, List<Optional<Instance>> found, int which) {
        Map<Integer, Instance> drafts = new LinkedHashMap<>();
        for (int i = 0; i < found.size(); i++) {
            Instance old = found.get(i).orElse(null);
            if (old != null
                    && requests.get(i).example() == null
                    && which < old.immediates().size()
                    && old.operand(old.immediates().get(which)).equals(new Operand.Immediate(0))
                    && isa.rules().immediates(old.opcode()).isEmpty()
                    && isa.semantics().access(old).isEmpty()
                    && !old.opcode().is(Opcode.Trait.LOADS)) {
                List<Operand> operands = new ArrayList<>(old.inst().operands());
                operands.set(old.immediates().get(which), new Operand.Immediate(1));
                drafts.put(i, new Instance(old.opcode(), new Inst(old.opcode().id(), 0, List.copyOf(operands)), ""));
            }
        }
        confirmed(drafts).forEach((i, changed) -> {
            Instance old = found.get(i).orElseThrow();
            boolean alike = DIGITS.matcher(old.text())
                    .replaceAll("")
                    .equals(DIGITS.matcher(changed.text()).replaceAll(""));
            if (changed.inst().equals(requireNonNull(drafts.get(i)).inst())
                    && (alike || (isAlias(old) && !isAlias(changed)))) {
                found.set(i, Optional.of(changed));
            }
        });
    }

    private boolean isAlias(Instance instance) {
        return !mnemonics.get(instance.opcode().id()).strip().startsWith(instance.mnemonic());
    }

    /**
     * The drafts that come back as they went, with their immediates as the disassembler gives them. Where several
     * opcodes share an encoding only one comes back, so the others count if they print the same, or as an alias of it.
     */
    private Map<Integer, Instance> confirmed(Map<Integer, Instance> drafts) {
        Map<Integer, Instance> confirmed = new LinkedHashMap<>();
        Map<Integer, Instance> twins = new LinkedHashMap<>();
        Iterator<Optional<RoundTrip>> trips = llvm.roundTrip(
                        drafts.values().stream().map(Instance::inst).toList())
                .iterator();
        drafts.forEach((i, draft) -> trips.next().map(RoundTrip::decoded).ifPresent(back -> {
            if (back.inst().opcode() == draft.inst().opcode()
                    && registers(back.inst()).equals(registers(draft.inst()))) {
                confirmed.put(i, new Instance(draft.opcode(), back.inst(), back.text()));
            } else {
                twins.put(i, new Instance(draft.opcode(), draft.inst(), back.text()));
            }
        }));
        Iterator<Encoding> encodings = llvm.encode(
                        twins.values().stream().map(Instance::inst).toList())
                .iterator();
        twins.forEach((i, twin) -> {
            if (encodings.next() instanceof Encoding.Encoded encoded
                    && (encoded.text().equals(twin.text()) || assemblesTo(encoded))) {
                confirmed.put(i, new Instance(twin.opcode(), twin.inst(), encoded.text()));
            }
        });
        return confirmed;
    }

    private boolean assemblesTo(Encoding.Encoded encoded) {
        try {
            return llvm.assemble(encoded.text(), 0, null).text().equals(encoded.bytes());
        } catch (LlvmException e) {
            return false;
        }
    }

    private static List<Register> registers(Inst inst) {
        return inst.operands().stream()
                .map(operand -> operand instanceof Register register ? register : Register.NONE)
                .toList();
    }
}
