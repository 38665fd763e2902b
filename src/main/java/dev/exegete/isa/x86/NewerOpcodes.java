package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.RflagsBits;
import dev.exegete.isa.Skip;
import dev.exegete.isa.x86.DecodedFacts.MemoryUse;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * APX, AVX10.2 and the other opcodes that are newer than iced. Their operands come from LLVM's tables. What those do not say,
 * such as which flags are computed and which values are safe, comes from an older opcode that does the same kind of work.
 */
record NewerOpcodes(Llvm llvm, X86Registers registers, Set<String> features) {
    /**
     * Opcodes of one extension.
     *
     * @param older replaces the name with that of the older opcode
     * @param features any one of these will do
     */
    private record Family(Pattern names, String older, List<String> features) {
        Family(String names, String older, String... features) {
            this(Pattern.compile(names), older, List.of(features));
        }
    }

    private static final String[] AVX10_2 = {"avx10.2", "avx10.2-512"};

    /** The first that matches stands. */
    private static final List<Family> FAMILIES = List.of(
            new Family("CCMP(\\d+[a-z]+\\d*)(_REV)?", "CMP$1", "ccmp"),
            new Family("CTEST(\\w+)", "TEST$1", "ccmp"),
            new Family("CFCMOV(\\d+)rr\\w*", "CMOV$1rr", "cf"),
            new Family("CFCMOV(\\d+)\\w+", "CMOV$1rm", "cf"),
            new Family("(IMUL|SET)ZU(\\w+)", "$1$2", "zu"),
            new Family("(PUSH|POP)2P?", "$164r", "push2pop2"),
            new Family("(PUSH|POP)P64r", "$164r", "ppx"),
            new Family("MOVBE(\\d+)rr(_REV)?", "MOV$1rr", "egpr"),
            new Family("MOVRS(\\d+rm)", "MOV$1", "movrs"),
            new Family("MOVRS(\\d+rm)_EVEX", "MOV$1", "egpr"),
            new Family("(\\w+?)(_NF)?_ND(_REV)?", "$1", "ndd"),
            new Family("(\\w+?)_NF(_REV)?", "$1", "nf"),
            new Family("(\\w+?)_EVEX(_REV)?", "$1", "egpr"),
            new Family("VU?COM(X|ISBF16)\\w+", "VCOMISSZrr", AVX10_2),
            new Family("V\\w+?Z\\w+|VMINMAXS\\w+|VCVTTS[SD]2U?SI(64)?S\\w+", "VPADDDZrr", AVX10_2));

    /** These need a second extension, which neither their encoding nor their older opcode gives away. */
    private static final Map<String, String> ALSO_NEEDED = Map.of("MOVRS", "movrs", "VMOVRS", "movrs", "VSM4", "sm4");

    private static final List<Map.Entry<Pattern, Skip>> EXCLUDED = List.of(
            Map.entry(Pattern.compile("JMPABS.*|J(MP|CC)_2"), OpcodeFilter.TRANSFERS),
            Map.entry(
                    Pattern.compile("(?!TEST|TZCNT)T.*|(LD|ST)TILECFG.*|U?(RD|WR)MSR.*|MOV64(cr|rc)"),
                    OpcodeFilter.KERNELS),
            Map.entry(
                    Pattern.compile("V\\w+Z256r+i?b(kz?)?"),
                    new Skip(
                            Reason.CPU_LACKS, "no CPU has it: rounding control at 256 bits was dropped from AVX10.2")));

    private static final Pattern CONDITIONAL_COMPARE = Pattern.compile("C(CMP|TEST)\\d.*");
    private static final Pattern ZEROES_UPPER = Pattern.compile(".*(_ND|ZU).*|CFCMOV.*");
    private static final int EQUAL = 4;

    /** EVEX stores a displacement as a multiple of the operand's size, in this byte. */
    private static final int EVEX_DISPLACEMENT_BYTE = 6;

    private static final int WIDEST_OPERAND = 64;

    /** A conditional compare ends in the flags that it sets otherwise, and its condition. */
    static OptionalLong immediate(Opcode opcode, int operand) {
        int fromEnd = opcode.operands().size() - operand;
        long value = fromEnd == 1 ? EQUAL : 0;
        return fromEnd <= 2 && CONDITIONAL_COMPARE.matcher(opcode.name()).matches()
                ? OptionalLong.of(value)
                : OptionalLong.empty();
    }

    /** Why this CPU cannot run it, apart from what holds for its older opcode too. */
    Optional<Skip> objection(Opcode opcode) {
        for (Map.Entry<Pattern, Skip> rule : EXCLUDED) {
            if (rule.getKey().matcher(opcode.name()).matches()) {
                return Optional.of(rule.getValue());
            }
        }
        Family family = family(opcode).orElse(null);
        if (family == null) {
            return Optional.of(new Skip(Reason.UNKNOWN_EXTENSION, "Exegete cannot tell which CPUs have it"));
        }
        return Stream.concat(
                        Stream.of(family.features()),
                        ALSO_NEEDED.entrySet().stream()
                                .filter(also -> opcode.name().startsWith(also.getKey()))
                                .map(also -> List.of(also.getValue())))
                .filter(any -> any.stream().noneMatch(features::contains))
                .findFirst()
                .map(any -> OpcodeFilter.lacks(any.getFirst()));
    }

    private static Optional<Family> family(Opcode opcode) {
        return FAMILIES.stream()
                .filter(family -> family.names().matcher(opcode.name()).matches())
                .findFirst();
    }

    /** Empty if LLVM or iced knows none. */
    Optional<Instruction> older(Opcode opcode) {
        return family(opcode)
                .map(family -> Pattern.compile("^(?:" + family.names() + ")$")
                        .matcher(opcode.name())
                        .replaceFirst(family.older()))
                .flatMap(name -> llvm.tables().findOpcode(name).stream().boxed().findFirst())
                .map(id -> Probe.of(llvm.describe(List.of(id)).getFirst(), null, registers))
                .flatMap(probe -> bytes(probe.inst()))
                .flatMap(DecodedFacts::decode);
    }

    private Optional<Bytes> bytes(Inst inst) {
        return llvm.encode(List.of(inst)).getFirst() instanceof Encoding.Encoded encoded
                ? Optional.of(encoded.bytes())
                : Optional.empty();
    }

    DecodedFacts facts(Probe probe, Instruction older) {
        Opcode opcode = probe.opcode();
        DecodedFacts like = DecodedFacts.of(older);
        boolean merges = !ZEROES_UPPER.matcher(opcode.name()).matches();
        boolean stores = opcode.is(Opcode.Trait.STORES);
        // LLVM says of a direct store that it both loads and stores.
        var access = opcode.name().startsWith("MOVDIR")
                ? like.memory().stream().map(MemoryUse::access).findFirst().orElse(DecodedFacts.Access.NONE)
                : new DecodedFacts.Access(opcode.is(Opcode.Trait.LOADS) || !stores, stores);
        Map<X86Registers.Place, DecodedFacts.Access> used = new LinkedHashMap<>();
        List<MemoryUse> memory =
                new ArrayList<>(like.through(X86Registers.RSP).stream().toList());
        for (int i = 0; i < probe.parts().size(); i++) {
            if (probe.parts().get(i) instanceof Probe.Part.Free free) {
                Register register = (Register) probe.inst().operands().get(i);
                use(used, register, i < opcode.outputs(), merges);
                if (free.use() == Probe.Use.BASE) {
                    int size = like.memory().isEmpty()
                            ? vectorSize(probe)
                            : like.memory().getFirst().size();
                    memory.add(new MemoryUse(registers.place(register).number(), size, access));
                }
            }
        }
        opcode.implicitReads().forEach(register -> use(used, register, false, true));
        opcode.implicitWrites().forEach(register -> use(used, register, true, true));
        Register flags = registers.named("EFLAGS");
        int read = CONDITIONAL_COMPARE.matcher(opcode.name()).matches()
                ? RflagsBits.ZF
                : like.flags().read();
        var effects = opcode.implicitWrites().contains(flags)
                ? new DecodedFacts.Flags(
                        read, like.flags().computed(), like.flags().changed())
                : new DecodedFacts.Flags(read, 0, 0);
        return new DecodedFacts(older, used, memory, memory.isEmpty() ? DecodedFacts.Access.NONE : access, effects);
    }

    /** A write to 8 or 16 bits keeps the rest, unless the instruction zeroes it. */
    private void use(
            Map<X86Registers.Place, DecodedFacts.Access> used, Register register, boolean writes, boolean merges) {
        registers.find(register).ifPresent(place -> {
            boolean partial = merges && place.file() == RegisterFile.GENERAL && place.bytes() < Integer.BYTES;
            used.merge(
                    DecodedFacts.storage(place.file(), place.number()),
                    new DecodedFacts.Access(!writes || partial, writes),
                    DecodedFacts.Access::and);
        });
    }

    /** The bytes of an EVEX memory operand; zero if the encoding does not tell. */
    private int vectorSize(Probe probe) {
        List<Operand> operands = new ArrayList<>(probe.inst().operands());
        operands.set(probe.parts().indexOf(new Probe.Part.Displacement()), new Operand.Immediate(WIDEST_OPERAND));
        return bytes(new Inst(probe.opcode().id(), 0, operands))
                .map(Bytes::toArray)
                .filter(code -> code.length > EVEX_DISPLACEMENT_BYTE && code[EVEX_DISPLACEMENT_BYTE] > 0)
                .map(code -> WIDEST_OPERAND / code[EVEX_DISPLACEMENT_BYTE])
                .orElse(0);
    }
}
