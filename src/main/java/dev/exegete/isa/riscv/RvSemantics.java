package dev.exegete.isa.riscv;

import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Computations;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperandSemantics;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.Rules;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.Reason;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the operands of RISC-V's real opcodes mean. */
record RvSemantics(Tables tables, Registers registers, Generation generation) implements OperandSemantics {
    static final List<String> ROUNDING_MODES = List.of("rne", "rtz", "rdn", "rup", "rmm");

    private static final int DYNAMIC = 7;
    static final List<String> NAMES = List.of(
            "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6"
                    .split(" "));
    private static final Pattern ADDRESS = Pattern.compile("(?!jalr|jr)\\S+ .*\\((\\w+)\\)(, (?!v0\\.t)\\w+)?.*");
    private static final Pattern SIZE = Pattern.compile("f?[ls]([bhwdq])u?(\\..*)?|(?:amo\\w+|lr|sc)\\.([bhwdq]).*");

    /** Their results stay near 1 when all inputs but one are 1. */
    private static final Pattern CLOSED =
            Pattern.compile("F(ADD|SUB|MUL|N?MADD|N?MSUB|MINM?|MAXM?|SGNJ[NX]?|ROUND(NX)?)_[HSD]");

    static Rules rules(Set<String> features) {
        return new Rules(features)
                .skip(
                        Reason.CONTROL_TRANSFER,
                        "a jump, whose cost is that of its prediction",
                        "(C_)?J(AL)?R?|CM_J(AL)?T|CM_POPRETZ?|[MSD]N?RET")
                .skip(Reason.PSEUDO, "a compiler placeholder with no encoding", "Insn.*")
                .traps("(C_)?(EBREAK|UNIMP)|ECALL|WRS_.*")
                .privileged(
                        "WFI|[SH]FENCE_.*|[SH]INVAL_.*|H[LS]VX?_.*|CBO_INVAL|SCTRCLR|SF_C(DISCARD|FLUSH|EASE).*|(C_)?SS(PUSH|POP|AMO).*")
                .skip(Reason.UNSUPPORTED, "it uses registers that LLVM's table does not list", "CM_.*|(SF_)?VC_.*")
                // fflags, of which a one sets only the flag for an inexact result.
                .immediates("CSRR[WSC]I?", 1)
                .immediates("FENCE", 3)
                .immediates("C_ADDI(16SP|4SPN)", 16)
                .immediates("C_(ADDI|LUI|S[LR][LA]I|NOP_HINT)", 1)
                .immediates("FCVTMOD_W_D", 1)
                .immediates("FLI_[HSD]", 16)
                .immediates("VSETIVLI", 4, 0xd0)
                .immediates("VSETVLI", 0xd0);
    }

    @Override
    public Optional<Computations> computations() {
        return Optional.of(new RvComputations(this));
    }

    @Override
    public Optional<Access> access(Instance instance) {
        Matcher address = ADDRESS.matcher(instance.text());
        if (!address.matches()) {
            return Optional.empty();
        }
        String mnemonic = instance.mnemonic();
        Register named = tables.register("X" + NAMES.indexOf(address.group(1)));
        List<Integer> places = instance.inputs(named::equals);
        boolean vector = mnemonic.startsWith("v");
        int base = vector ? places.getFirst() : places.getLast();
        Matcher letter = SIZE.matcher(mnemonic);
        int size = Long.BYTES;
        Access.Kind kind = instance.opcode().is(Opcode.Trait.LOADS) ? Access.Kind.LOAD : Access.Kind.STORE;
        if (letter.matches()) {
            size = 1 << "bhwdq".indexOf(letter.group(letter.group(1) == null ? 3 : 1));
        } else if (!vector) {
            kind = Access.Kind.OTHER;
        }
        // A compressed instruction has five bits for its displacement, or fewer if it moves less than a word.
        int compressedSpan = size < Integer.BYTES ? Integer.BYTES : 32 * size;
        var offset = new Access.Displacement(base + 1, 1, instance.name().startsWith("C_") ? compressedSpan : 2048);
        OptionalInt index = vector && address.group(2) != null ? OptionalInt.of(base + 1) : OptionalInt.empty();
        Optional<Access.Displacement> displacement =
                instance.immediates().contains(base + 1) ? Optional.of(offset) : Optional.empty();
        return Optional.of(
                new Access(mnemonic.startsWith("amo") ? Access.Kind.UPDATE : kind, base, index, displacement, size));
    }

    @Override
    public Optional<Content> content(Instance instance, int operand, RiscBank file) {
        Register register = (Register) instance.operand(operand);
        if (registers.isGeneral(register)) {
            if (instance.name().matches("(DIV|REM)U?W?")) {
                return Optional.of(operand == 1 ? Content.DIVIDEND : Content.DIVISOR);
            }
            return instance.name().startsWith("FCVT_") ? Optional.of(Content.exact(Value.of(3))) : Optional.empty();
        }
        if (register.name().startsWith("V")) {
            return Optional.of(Content.bounded(Value.ZERO));
        }
        if (instance.opcode().is(Opcode.Trait.STORES) || instance.name().startsWith("FMV")) {
            return Optional.empty();
        }
        return Optional.of(
                CLOSED.matcher(instance.name()).matches()
                        ? Content.bounded(Content.one(RvRegisters.floatBits(register)))
                        : Content.exact(Content.ORDINARY));
    }

    /** An instruction that can round takes the mode from FRM, as compiled code does. */
    @Override
    public List<InstructionTemplate> variants(InstructionTemplate template, Instance instance) {
        int last = template.fields().size() - 1;
        if (!instance.name().matches("F(?!ENCE|LI_|CVTMOD).*")
                || template.memory() != null
                || !instance.immediates().contains(last)) {
            return List.of(template);
        }
        InstructionTemplate usual =
                template.in(template.context().with(List.of(new RegisterValue(tables.register("FRM"), Value.ZERO))));
        // One that the user has named stays.
        if (!instance.operand(last).equals(new Operand.Immediate(0))) {
            return List.of(usual);
        }
        InstructionTemplate dynamic = rounding(usual, DYNAMIC);
        if (!generation.everyRoundingMode()) {
            return List.of(dynamic);
        }
        Stream<InstructionTemplate> fixed = IntStream.range(0, ROUNDING_MODES.size())
                .mapToObj(mode -> rounding(usual, mode).named("FRM: " + ROUNDING_MODES.get(mode)));
        return Stream.concat(Stream.of(dynamic.named("FRM: dyn")), fixed).toList();
    }

    private static InstructionTemplate rounding(InstructionTemplate template, int mode) {
        return template.withField(template.fields().size() - 1, InstructionTemplate.Field.immediate(mode));
    }
}
