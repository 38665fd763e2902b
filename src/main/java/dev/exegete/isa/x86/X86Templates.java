package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Instruction;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Skip;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes x86 opcodes: encodes a probe of each, screens it, finds its variables, and picks shapes and values. */
final class X86Templates implements Templates {
    private static final Skip NOT_64_BIT = new Skip(Reason.OTHER_MODE, "it does not exist in 64-bit mode");

    /** LLVM's IP_HAS_LOCK. */
    private static final int HAS_LOCK = 1 << 4;

    private final Llvm llvm;
    private final X86Registers registers;
    private final OpcodeFilter screen;
    private final NewerOpcodes newer;
    private final boolean neverRun;

    X86Templates(Llvm llvm, X86Registers registers, Set<String> features, boolean neverRun) {
        this.neverRun = neverRun;
        this.newer = new NewerOpcodes(llvm, registers, features);
        this.llvm = llvm;
        this.registers = registers;
        this.screen = new OpcodeFilter(features);
    }

    @Override
    public List<Answer> describe(List<Request> requests) {
        IdentityHashMap<Request, Probe> probes = new IdentityHashMap<>();
        List<Inst> insts = new ArrayList<>();
        for (Request request : requests) {
            if (unencodable(request.opcode()).isEmpty()) {
                Probe probe = Probe.of(request.opcode(), request.example(), registers);
                probes.put(request, probe);
                insts.add(probe.inst());
            }
        }
        Iterator<Encoding> encodings = llvm.encode(insts).iterator();
        List<Answer> answers = new ArrayList<>();
        for (Request request : requests) {
            Probe probe = probes.get(request);
            answers.add(
                    probe == null
                            ? unencodable(request.opcode()).orElseThrow()
                            : describe(probe, encodings.next(), request.example()));
        }
        return answers;
    }

    /** LLVM's disassembler gives a leading LOCK as an instruction of its own. */
    @Override
    public Optional<Inst> single(List<Decoded> decoded) {
        if (decoded.size() == 2 && decoded.getFirst().text().equals("lock")) {
            Inst locked = decoded.getLast().inst();
            return Optional.of(new Inst(locked.opcode(), locked.prefixes() | HAS_LOCK, locked.operands()));
        }
        return decoded.size() == 1 ? Optional.of(decoded.getFirst().inst()) : Optional.empty();
    }

    private static Optional<Skip> unencodable(Opcode opcode) {
        if (Probe.isPseudo(opcode)) {
            return Optional.of(new Skip(Reason.PSEUDO, "a compiler placeholder with no encoding"));
        }
        return Probe.isPrefix(opcode)
                ? Optional.of(new Skip(Reason.PREFIX, "a prefix, not an instruction"))
                : Optional.empty();
    }

    private Answer describe(Probe probe, Encoding encoding, @Nullable Inst example) {
        if (!(encoding instanceof Encoding.Encoded encoded)) {
            return new Skip(Reason.OTHER_MODE, "LLVM cannot encode it in 64-bit mode");
        }
        Instruction decoded = DecodedFacts.decode(encoded.bytes()).orElse(null);
        if (decoded == null) {
            return isMisread(encoded) ? NOT_64_BIT : describeNewer(probe, encoded, example);
        }
        Optional<Skip> objection = heeded(probe, screen.objection(decoded));
        if (objection.isPresent()) {
            return objection.get();
        }
        DecodedFacts facts = DecodedFacts.of(decoded);
        boolean legacyInteger = decoded.getEncoding() == EncodingKind.LEGACY && !facts.uses(RegisterFile.VECTOR);
        if (decoded.getLength() != encoded.bytes().size() || (legacyInteger && isMisread(encoded))) {
            return NOT_64_BIT;
        }
        return variants(probe, facts, encoded, example);
    }

    private Answer describeNewer(Probe probe, Encoding.Encoded encoded, @Nullable Inst example) {
        Optional<Skip> objection = heeded(probe, newer.objection(probe.opcode()));
        if (objection.isPresent()) {
            return objection.get();
        }
        Optional<Instruction> older = newer.older(probe.opcode());
        if (older.isEmpty() && neverRun) {
            older = DecodedFacts.decode(X86Frames.NOP.bytes());
        }
        if (older.isEmpty()) {
            return new Skip(Reason.UNSUPPORTED, "Exegete does not know which values are safe in it");
        }
        Optional<Skip> unfit = heeded(probe, screen.objection(older.get()));
        return unfit.isPresent() ? unfit.get() : variants(probe, newer.facts(probe, older.get()), encoded, example);
    }

    /** Code that is never run may do anything but leave for somewhere else. */
    private Optional<Skip> heeded(Probe probe, Optional<Skip> objection) {
        return neverRun && !probe.opcode().is(Opcode.Trait.TRANSFERS_CONTROL) ? Optional.empty() : objection;
    }

    private Answer variants(Probe probe, DecodedFacts facts, Encoding.Encoded encoded, @Nullable Inst example) {
        InstructionTemplate plain = X86Variables.template(probe, facts, encoded.bytes(), registers, example);
        List<InstructionTemplate> templates = new ArrayList<>();
        for (InstructionTemplate shape : new OpcodeVariants(registers, facts, encoded.bytes(), example).of(plain)) {
            templates.addAll(
                    X87.applies(facts)
                            ? new X87(registers, facts).of(shape)
                            : new OperandValues(registers, facts).of(shape));
        }
        return new Variants(List.copyOf(templates));
    }

    /** LLVM encodes opcodes of the 32-bit mode without complaint, but their bytes mean something else here. */
    private boolean isMisread(Encoding.Encoded encoded) {
        List<Decoded> read = llvm.decode(encoded.bytes());
        if (read.stream().mapToInt(Decoded::size).sum() != encoded.bytes().size()) {
            return true;
        }
        String again = read.stream().map(Decoded::text).collect(Collectors.joining(" "));
        return !mnemonic(again).equals(mnemonic(encoded.text()));
    }

    private static String mnemonic(String text) {
        return Arrays.stream(text.split("[ ;]+"))
                .filter(word -> !word.startsWith("{") && !word.equals("lock") && !word.startsWith("rep"))
                .findFirst()
                .orElse("");
    }
}
