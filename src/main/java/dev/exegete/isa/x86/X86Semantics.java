package dev.exegete.isa.x86;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.Doubt;
import dev.exegete.semantics.Form;
import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Numbers the registers of x86-64, and reads its instructions with iced. */
record X86Semantics(X86Registers registers) implements Semantics {
    static final int GENERAL = 16;
    static final int VECTORS = GENERAL;
    static final int MASKS = VECTORS + 32;
    static final int FLAGS = MASKS + 8;

    /** The x87 stack and the MMX registers count as one. */
    static final int LEGACY = FLAGS + 1;

    private static final int SPARE_OF_A_KIND = 16;

    /** Its place among LLVM's operands, after the result, the base, the scale and the index. */
    private static final int LEA_DISPLACEMENT = 4;

    /** RAX, RDX, RCX, RBX, RSI, RDI, RBP and RSP. The others have the same number in both. */
    private static final List<Integer> IN_DWARF_ORDER = List.of(0, 2, 1, 3, 6, 7, 5, 4);

    private static final Pattern EXCHANGE = Pattern.compile("(XADD|CMPXCHG).*");

    private static final Set<String> JOINED = Set.of("LOCK_PREFIX", "REP_PREFIX", "REPNE_PREFIX");

    static int number(X86Registers.Place place) {
        return switch (place.file()) {
            case GENERAL -> place.number();
            case VECTOR -> VECTORS + place.number();
            case MASK -> MASKS + place.number();
            case FLAGS -> FLAGS;
            case MMX, X87, OTHER, MEMORY -> LEGACY;
        };
    }

    @Override
    public Operation of(Bytes instruction, long address, Map<Integer, Reference> relocations) {
        return X86Operations.of(instruction, address, relocations);
    }

    @Override
    public Optional<Formula> formula(Instruction instruction) {
        return X86Formulas.of(instruction.bytes(), instruction.operation());
    }

    @Override
    public Form form(Bytes instruction, Operation operation) {
        return DecodedFacts.decode(instruction)
                .map(decoded -> new X86PipelineForm(decoded, operation).form())
                .orElse(Form.PLAIN);
    }

    /** RBP and R13 are a base only with a displacement. An LEA is as slow with one of zero as with any other. */
    @Override
    public Inst asEncoded(Inst inst, Bytes instruction, Operation operation) {
        boolean hidden = operation.name().equals("lea")
                && inst.operands().get(LEA_DISPLACEMENT).equals(new Operand.Immediate(0))
                && DecodedFacts.decode(instruction)
                        .filter(decoded -> decoded.getMemoryDisplSize() == 1)
                        .isPresent();
        if (!hidden) {
            return inst;
        }
        List<Operand> operands = new ArrayList<>(inst.operands());
        operands.set(LEA_DISPLACEMENT, new Operand.Immediate(1));
        return new Inst(inst.opcode(), inst.prefixes(), operands);
    }

    @Override
    public int generalRegisters() {
        return GENERAL;
    }

    @Override
    public int flags() {
        return FLAGS;
    }

    @Override
    public OptionalInt number(Register register) {
        return registers.find(register).stream()
                .mapToInt(X86Semantics::number)
                .filter(number -> number < FLAGS)
                .findFirst();
    }

    @Override
    public int ofDwarf(int number) {
        return number < IN_DWARF_ORDER.size() ? IN_DWARF_ORDER.get(number) : number;
    }

    @Override
    public boolean mayRenameMemory() {
        return true;
    }

    /** RBX, RSP, RBP and R12 to R15. */
    @Override
    public boolean survivesCalls(int register) {
        return (register >= 3 && register <= 5) || (register >= 12 && register < GENERAL);
    }

    @Override
    public String after(String previous, String opcode) {
        return previous.equals("LOCK_PREFIX") ? locked(opcode) : opcode;
    }

    @Override
    public String locked(String opcode) {
        return EXCHANGE.matcher(opcode).matches() ? "L" + opcode.replaceFirst("rm$", "") : "LOCK_" + opcode;
    }

    @Override
    public boolean joinsNext(String opcode) {
        return JOINED.contains(opcode);
    }

    @Override
    public Optional<Doubt.Kind> doubt(Bytes instruction) {
        return X86Doubts.of(instruction);
    }

    @Override
    public List<Register> stackPointer() {
        return Stream.of("RSP", "ESP").map(registers::named).toList();
    }

    @Override
    public List<Register> spareRegisters() {
        return Stream.of("DR", "CR")
                .flatMap(kind -> IntStream.range(0, SPARE_OF_A_KIND).mapToObj(number -> registers.named(kind + number)))
                .toList();
    }
}
