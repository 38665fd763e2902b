package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.InstructionInfo;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.OpAccess;
import com.github.icedland.iced.x86.info.UsedMemory;
import com.github.icedland.iced.x86.info.UsedRegister;
import dev.exegete.isa.x86.X86Registers.Place;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What iced reads from an instruction's bytes, or {@link NewerOpcodes} from LLVM's tables.
 *
 * @param decoded the instruction; or, if iced does not know it, an older one that does the same kind of work
 * @param registers how each register is used, by its whole storage, in iced's order
 * @param anyMemory whether it reads and writes memory at all, through a register or not
 */
record DecodedFacts(
        Instruction decoded, Map<Place, Access> registers, List<MemoryUse> memory, Access anyMemory, Flags flags) {
    private static final Set<Integer> SHIFTS = Set.of(
            Mnemonic.SHL,
            Mnemonic.SAL,
            Mnemonic.SHR,
            Mnemonic.SAR,
            Mnemonic.ROL,
            Mnemonic.ROR,
            Mnemonic.RCL,
            Mnemonic.RCR,
            Mnemonic.SHLD,
            Mnemonic.SHRD);

    /** Those that compute the lowest element from their last input alone, and take the others from their first. */
    private static final Set<Integer> SCALAR_MERGES = Set.of(
            Mnemonic.SQRTSS,
            Mnemonic.VSQRTSS,
            Mnemonic.SQRTSD,
            Mnemonic.VSQRTSD,
            Mnemonic.RCPSS,
            Mnemonic.VRCPSS,
            Mnemonic.RSQRTSS,
            Mnemonic.VRSQRTSS,
            Mnemonic.ROUNDSS,
            Mnemonic.VROUNDSS,
            Mnemonic.ROUNDSD,
            Mnemonic.VROUNDSD,
            Mnemonic.CVTSS2SD,
            Mnemonic.VCVTSS2SD,
            Mnemonic.CVTSD2SS,
            Mnemonic.VCVTSD2SS,
            Mnemonic.CVTSI2SS,
            Mnemonic.VCVTSI2SS,
            Mnemonic.CVTSI2SD,
            Mnemonic.VCVTSI2SD,
            Mnemonic.VCVTUSI2SS,
            Mnemonic.VCVTUSI2SD,
            Mnemonic.VRCP14SS,
            Mnemonic.VRCP14SD,
            Mnemonic.VRSQRT14SS,
            Mnemonic.VRSQRT14SD,
            Mnemonic.VRNDSCALESS,
            Mnemonic.VRNDSCALESD);

    record Access(boolean reads, boolean writes) {
        static final Access NONE = new Access(false, false);

        Access and(Access other) {
            return new Access(reads || other.reads, writes || other.writes);
        }
    }

    /** As iced's {@code RflagsBits}. A flag that is cleared or left undefined is changed, but not computed. */
    record Flags(int read, int computed, int changed) {}

    /** An access through the general register {@code base}; the size is zero when it varies. */
    record MemoryUse(int base, int size, Access access) {}

    /** The first instruction in the bytes, if it is valid in 64-bit mode. */
    static Optional<Instruction> decode(Bytes bytes) {
        Instruction decoded = new Decoder(64, bytes.toArray()).decode();
        return decoded.isInvalid() ? Optional.empty() : Optional.of(decoded);
    }

    static DecodedFacts of(Instruction decoded) {
        InstructionInfo info = new InstructionInfoFactory().getInfo(decoded);
        Map<Place, Access> registers = new LinkedHashMap<>();
        for (UsedRegister used : info.getUsedRegisters()) {
            // A write to 8 or 16 bits keeps the rest, and so does a write that may not happen.
            boolean partial = com.github.icedland.iced.x86.Register.isGPR8(used.getRegister())
                    || com.github.icedland.iced.x86.Register.isGPR16(used.getRegister());
            Access access = access(used.getAccess());
            Access merged =
                    new Access(access.reads() || partial || used.getAccess() == OpAccess.COND_WRITE, access.writes());
            storage(used.getRegister()).ifPresent(place -> registers.merge(place, merged, Access::and));
        }
        List<MemoryUse> memory = new ArrayList<>();
        Access anyMemory = Access.NONE;
        for (UsedMemory used : info.getUsedMemory()) {
            anyMemory = anyMemory.and(access(used.getAccess()));
            storage(used.getBase())
                    .ifPresent(base -> memory.add(new MemoryUse(base.number(), size(used), access(used.getAccess()))));
        }
        return new DecodedFacts(
                decoded,
                registers,
                memory,
                anyMemory,
                new Flags(decoded.getRflagsRead(), decoded.getRflagsWritten(), decoded.getRflagsModified()));
    }

    /** iced keeps the kinds of size in signed bytes, so most broadcast kinds come back negative. */
    static int size(UsedMemory used) {
        return MemorySize.getSize(used.getMemorySize() & 0xff);
    }

    /** The key of a register in {@link #registers}: the same for all its widths. */
    static Place storage(RegisterFile kind, int number) {
        int scalarBytes = kind == RegisterFile.X87 ? 10 : 8;
        return new Place(kind, number, kind == RegisterFile.VECTOR ? 16 : scalarBytes);
    }

    /** The same for one of iced's registers, if it is in a file. */
    static Optional<Place> storage(int register) {
        var info = com.github.icedland.iced.x86.Register.getInfo(
                com.github.icedland.iced.x86.Register.getFullRegister(register));
        RegisterFile kind =
                switch (info.getBase()) {
                    case com.github.icedland.iced.x86.Register.RAX -> RegisterFile.GENERAL;
                    case com.github.icedland.iced.x86.Register.ZMM0 -> RegisterFile.VECTOR;
                    case com.github.icedland.iced.x86.Register.MM0 -> RegisterFile.MMX;
                    case com.github.icedland.iced.x86.Register.K0 -> RegisterFile.MASK;
                    case com.github.icedland.iced.x86.Register.ST0 -> RegisterFile.X87;
                    default -> null;
                };
        return kind == null ? Optional.empty() : Optional.of(storage(kind, info.getNumber()));
    }

    static Access access(int access) {
        return switch (access) {
            case OpAccess.READ, OpAccess.COND_READ -> new Access(true, false);
            case OpAccess.WRITE, OpAccess.COND_WRITE -> new Access(false, true);
            case OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE -> new Access(true, true);
            default -> Access.NONE;
        };
    }

    /** The bytes of the widest vector register that it names, and at least 16. */
    int widestVector() {
        return IntStream.range(0, decoded.getOpCount())
                .map(operand -> decoded.getOpKind(operand) == OpKind.REGISTER
                        ? decoded.getOpRegister(operand)
                        : decoded.getMemoryIndex())
                .filter(com.github.icedland.iced.x86.Register::isVectorRegister)
                .map(com.github.icedland.iced.x86.Register::getSize)
                .filter(size -> size <= 64)
                .reduce(16, Math::max);
    }

    /**
     * Whether the first register of a file that the instruction reads only supplies the rest of the result.
     *
     * @param written whether that register is also the destination
     */
    boolean mergesInto(RegisterFile file, boolean written) {
        if (file == RegisterFile.GENERAL) {
            return written
                    && decoded.getOp0Kind() == OpKind.REGISTER
                    && new InstructionInfoFactory().getInfo(decoded).getOp0Access() == OpAccess.WRITE;
        }
        return file == RegisterFile.VECTOR
                && (written || isVex())
                && SCALAR_MERGES.contains(decoded.getMnemonic())
                && (written ? !isVex() : decoded.getOpCount() > 2);
    }

    boolean isVex() {
        return decoded.getEncoding() != EncodingKind.LEGACY && decoded.getEncoding() != EncodingKind.D3NOW;
    }

    boolean uses(RegisterFile kind) {
        return registers.keySet().stream().anyMatch(place -> place.file() == kind);
    }

    Optional<MemoryUse> through(int base) {
        return memory.stream().filter(use -> use.base() == base).findFirst();
    }

    /** Whether the instruction shifts or rotates by CL, and so keeps the old flags when the count is zero. */
    boolean countsInCl() {
        int last = decoded.getOpCount() - 1;
        return SHIFTS.contains(decoded.getMnemonic()) && decoded.getOpKind(last) == OpKind.REGISTER;
    }
}
