package dev.exegete.isa.x86;

import static com.github.icedland.iced.x86.Register.AH;
import static com.github.icedland.iced.x86.Register.BH;
import static com.github.icedland.iced.x86.Register.EAX;
import static com.github.icedland.iced.x86.Register.NONE;
import static com.github.icedland.iced.x86.Register.RAX;
import static com.github.icedland.iced.x86.Register.XMM0;
import static com.github.icedland.iced.x86.Register.YMM0;
import static com.github.icedland.iced.x86.Register.ZMM0;
import static com.github.icedland.iced.x86.Register.getFullRegister;
import static com.github.icedland.iced.x86.Register.getSize;
import static com.github.icedland.iced.x86.Register.isGPR;
import static com.github.icedland.iced.x86.Register.isVectorRegister;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.enc.Encoder;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.OpAccess;
import com.github.icedland.iced.x86.info.UsedRegister;
import dev.exegete.isa.LoopEdits;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.RegisterFile;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** Decodes an instruction with iced, changes it, and encodes it again. */
record X86LoopEdits(Llvm llvm, X86Registers registers) implements LoopEdits {
    private static final int LOCK = 0xf0;

    /** The prefix for the data segment, which changes nothing. */
    private static final byte NO_PREFIX = 0x3e;

    /** The vector registers that need no EVEX. */
    private static final int LOW_VECTORS = 16;

    /** Some cores wait for the old value of their output: Skylake for that of POPCNT, Golden Cove for that of VPERMD. */
    private static final Set<Integer> AWAIT_OUTPUT = Set.of(
            Mnemonic.POPCNT,
            Mnemonic.LZCNT,
            Mnemonic.TZCNT,
            Mnemonic.BSF,
            Mnemonic.BSR,
            Mnemonic.VPERMD,
            Mnemonic.VPERMQ,
            Mnemonic.VPERMPS,
            Mnemonic.VPERMPD,
            Mnemonic.VPMULLQ,
            Mnemonic.VRANGEPS,
            Mnemonic.VRANGEPD,
            Mnemonic.VGETMANTPS,
            Mnemonic.VGETMANTPD);

    private static final Map<Integer, Integer> STORE_FOR_EXCHANGE = Map.of(
            Code.XCHG_RM8_R8, Code.MOV_RM8_R8,
            Code.XCHG_RM16_R16, Code.MOV_RM16_R16,
            Code.XCHG_RM32_R32, Code.MOV_RM32_R32,
            Code.XCHG_RM64_R64, Code.MOV_RM64_R64);

    /** A load, and the first of the registers that it can write. */
    private record Load(int code, int firstRegister) {}

    private static final Map<Integer, Load> GENERAL_LOADS = Map.of(
            1, new Load(Code.MOVZX_R32_RM8, EAX),
            2, new Load(Code.MOVZX_R32_RM16, EAX),
            4, new Load(Code.MOV_R32_RM32, EAX),
            8, new Load(Code.MOV_R64_RM64, RAX));
    private static final Map<Integer, Load> LEGACY_LOADS = Map.of(
            4, new Load(Code.MOVSS_XMM_XMMM32, XMM0),
            8, new Load(Code.MOVSD_XMM_XMMM64, XMM0),
            16, new Load(Code.MOVUPS_XMM_XMMM128, XMM0));
    private static final Map<Integer, Load> VEX_LOADS = Map.of(
            4, new Load(Code.VEX_VMOVSS_XMM_M32, XMM0),
            8, new Load(Code.VEX_VMOVSD_XMM_M64, XMM0),
            16, new Load(Code.VEX_VMOVUPS_XMM_XMMM128, XMM0),
            32, new Load(Code.VEX_VMOVUPS_YMM_YMMM256, YMM0),
            64, new Load(Code.EVEX_VMOVUPS_ZMM_K1Z_ZMMM512, ZMM0));

    private static Optional<Bytes> encoded(Instruction instruction) {
        var out = new ByteArrayOutputStream();
        boolean valid = new Encoder(64, out::write).tryEncode(instruction, 0) instanceof Integer;
        return valid ? Optional.of(Bytes.of(out.toByteArray())) : Optional.empty();
    }

    private Bytes assembled(String line) {
        return llvm.assemble(line, 0, null).text();
    }

    private static int number(int register) {
        return DecodedFacts.storage(register).orElseThrow().number();
    }

    @Override
    public Optional<Bytes> unlocked(Bytes instruction) {
        return DecodedFacts.decode(instruction).filter(X86LoopEdits::hasAddress).flatMap(decoded -> {
            Integer store = STORE_FOR_EXCHANGE.get(decoded.getCode());
            if (store != null) {
                decoded.setCode(store);
                decoded.setLockPrefix(false);
                return encoded(decoded);
            }
            if (!decoded.getLockPrefix()) {
                return Optional.empty();
            }
            byte[] bytes = instruction.toArray();
            int prefix = IntStream.range(0, bytes.length)
                    .filter(at -> bytes[at] == (byte) LOCK)
                    .findFirst()
                    .orElseThrow();
            bytes[prefix] = NO_PREFIX;
            return Optional.of(Bytes.of(bytes));
        });
    }

    @Override
    public Optional<Bytes> independent(List<Bytes> code) {
        Instruction decoded = DecodedFacts.decode(code.getFirst()).orElse(null);
        if (decoded == null || decoded.getOp0Kind() != OpKind.REGISTER || decoded.hasOpMask()) {
            return Optional.empty();
        }
        DecodedFacts facts = DecodedFacts.of(decoded);
        int output = decoded.getOp0Register();
        boolean merges = facts.mergesInto(RegisterFile.VECTOR, !facts.isVex());
        if (merges && facts.isVex()) {
            // The rest of the result comes from the second operand, whose value others may need.
            decoded.setOp1Register(output);
            return names(decoded, output, 2)
                    ? encoded(decoded)
                    : encoded(decoded).map(own -> cleared(facts, own));
        }
        boolean partial = isGPR(output)
                && getSize(output) < Integer.BYTES
                && (output < AH || output > BH)
                && facts.mergesInto(RegisterFile.GENERAL, true)
                && !isReadWider(output, code.subList(1, code.size()));
        if ((merges || partial || AWAIT_OUTPUT.contains(decoded.getMnemonic())) && !names(decoded, output, 1)) {
            return Optional.of(cleared(facts, code.getFirst()));
        }
        return Optional.empty();
    }

    /** Whether a register is part of an instruction's address, or one of its operands from some on. */
    private static boolean names(Instruction decoded, int register, int firstOperand) {
        IntStream operands = IntStream.range(firstOperand, decoded.getOpCount()).map(decoded::getOpRegister);
        return IntStream.concat(operands, IntStream.of(decoded.getMemoryBase(), decoded.getMemoryIndex()))
                .anyMatch(other -> other != NONE && getFullRegister(other) == getFullRegister(register));
    }

    /** Whether some code needs the bits of a register that a write to a part of it keeps. */
    private static boolean isReadWider(int part, List<Bytes> code) {
        for (Bytes bytes : code) {
            List<UsedRegister> wider = DecodedFacts.decode(bytes).stream()
                    .map(each -> new InstructionInfoFactory().getInfo(each).getUsedRegisters())
                    .flatMap(used -> StreamSupport.stream(used.spliterator(), false))
                    .filter(used -> getFullRegister(used.getRegister()) == getFullRegister(part)
                            && getSize(used.getRegister()) > getSize(part))
                    .toList();
            if (!wider.isEmpty()) {
                return wider.stream().anyMatch(used -> used.getAccess() != OpAccess.WRITE);
            }
        }
        return false;
    }

    /** Some code after an instruction that clears the output of another, and leaves the flags. */
    private Bytes cleared(DecodedFacts facts, Bytes code) {
        int output = facts.decoded().getOp0Register();
        String vector = "%xmm" + number(output);
        String line;
        if (isGPR(output)) {
            line = "movl $0, " + registers.text(registers.general(number(output)), Integer.BYTES);
        } else if (facts.isVex()) {
            line = "vxorps " + String.join(", ", vector, vector, vector);
        } else {
            line = "xorps " + vector + ", " + vector;
        }
        return Bytes.join(List.of(assembled(line), code));
    }

    private static boolean hasAddress(Instruction decoded) {
        return IntStream.range(0, decoded.getOpCount())
                .anyMatch(operand -> decoded.getOpKind(operand) == OpKind.MEMORY);
    }

    private static Optional<Instruction> movable(Bytes instruction) {
        return DecodedFacts.decode(instruction)
                .filter(decoded -> hasAddress(decoded) && !decoded.isIPRelativeMemoryOperand())
                .filter(decoded -> !isVectorRegister(decoded.getMemoryIndex()));
    }

    @Override
    public Optional<Bytes> displaced(Bytes instruction, int distance) {
        return movable(instruction).flatMap(decoded -> {
            decoded.setMemoryDisplacement64(decoded.getMemoryDisplacement64() + distance);
            decoded.setMemoryDisplSize(Long.BYTES);
            return encoded(decoded);
        });
    }

    @Override
    public Optional<Bytes> loadOnly(Bytes instruction, int offset, int bytes, OptionalInt spare) {
        return movable(instruction).flatMap(decoded -> {
            DecodedFacts facts = DecodedFacts.of(decoded);
            int output = decoded.getOp0Register();
            boolean written = DecodedFacts.storage(output)
                    .map(facts.registers()::get)
                    .filter(DecodedFacts.Access::writes)
                    .isPresent();
            Load vector = (facts.isVex() ? VEX_LOADS : LEGACY_LOADS).get(bytes);
            if (written && isVectorRegister(output) && vector != null) {
                return load(vector, number(output), decoded, offset);
            }
            Load general = GENERAL_LOADS.get(bytes);
            OptionalInt register = written && isGPR(output) ? OptionalInt.of(number(output)) : spare;
            return general == null || register.isEmpty()
                    ? Optional.empty()
                    : load(general, register.getAsInt(), decoded, offset);
        });
    }

    /** From the address of another instruction, plus an offset. */
    private static Optional<Bytes> load(Load kind, int register, Instruction from, int offset) {
        var load = new Instruction();
        load.setCode(kind.code());
        load.setOp0Register(kind.firstRegister() + register);
        load.setOp1Kind(OpKind.MEMORY);
        load.setSegmentPrefix(from.getSegmentPrefix());
        load.setMemoryBase(from.getMemoryBase());
        load.setMemoryIndex(from.getMemoryIndex());
        load.setMemoryIndexScale(from.getMemoryIndexScale());
        load.setMemoryDisplacement64(from.getMemoryDisplacement64() + offset);
        load.setMemoryDisplSize(Math.max(from.getMemoryDisplSize(), Math.abs(Integer.signum(offset))));
        return encoded(load);
    }

    @Override
    public Optional<Bytes> vectorLoad(int bytes, long address, List<Bytes> code) {
        List<DecodedFacts> facts = code.stream()
                .flatMap(each -> DecodedFacts.decode(each).stream())
                .map(DecodedFacts::of)
                .toList();
        boolean vex = facts.stream().anyMatch(each -> each.isVex() && each.uses(RegisterFile.VECTOR));
        Load kind = (vex ? VEX_LOADS : LEGACY_LOADS).get(bytes);
        OptionalInt free = IntStream.range(0, LOW_VECTORS)
                .filter(number -> facts.stream()
                        .noneMatch(each ->
                                each.registers().containsKey(DecodedFacts.storage(RegisterFile.VECTOR, number))))
                .findFirst();
        if (kind == null || free.isEmpty()) {
            return Optional.empty();
        }
        var absolute = new Instruction();
        absolute.setMemoryDisplacement64(address);
        absolute.setMemoryDisplSize(Long.BYTES);
        return load(kind, free.getAsInt(), absolute, 0);
    }

    @Override
    public Bytes step(int register, int step, boolean setsFlags) {
        var add = new Instruction();
        add.setOp0Register(RAX + register);
        if (setsFlags) {
            add.setCode(Code.ADD_RM64_IMM32);
            add.setOp1Kind(OpKind.IMMEDIATE32TO64);
            add.setImmediate32to64(step);
        } else {
            add.setCode(Code.LEA_R64_M);
            add.setOp1Kind(OpKind.MEMORY);
            add.setMemoryBase(RAX + register);
            add.setMemoryDisplacement64(step);
            add.setMemoryDisplSize(Long.BYTES);
        }
        return encoded(add).orElseThrow();
    }
}
