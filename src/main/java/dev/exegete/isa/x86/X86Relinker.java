package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.ConstantOffsets;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.dec.DecoderError;
import dev.exegete.code.Code;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Relinking;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes user code fit to be laid end to end. Only displacements change: those of operands relative to RIP, so that
 * every copy reaches the same data, and those of branches that would leave the copy.
 */
final class X86Relinker {
    // ELF relocation types.
    private static final int ABSOLUTE_64 = 1;
    private static final Set<Integer> ABSOLUTE_32 = Set.of(10, 11);

    private static final int CALL_BYTES = 5;

    private final ByteBuffer code;
    private final Map<Integer, UserCode.Reference> references = new HashMap<>();
    private final Relinking relinking;
    private final boolean placed;
    private final List<Code.Distance> distances = new ArrayList<>();

    private record Located(Instruction instruction, ConstantOffsets fields) {
        int start() {
            return (int) instruction.getIP();
        }

        int end() {
            return (int) instruction.getNextIP();
        }
    }

    private X86Relinker(byte[] code, List<UserCode.Reference> references, long spare, boolean placed) {
        this.code = ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN);
        references.forEach(reference -> this.references.put(reference.offset(), reference));
        this.relinking = new Relinking(spare);
        this.placed = placed;
    }

    static UserCode.Routine relink(
            Bytes written,
            List<UserCode.Reference> references,
            long spare,
            boolean placed,
            X86Registers registers,
            Set<String> features) {
        byte[] bytes = written.toArray();
        X86Relinker linker = new X86Relinker(bytes, references, spare, placed);
        List<Located> all = decode(bytes);
        boolean whole = all.isEmpty() ? bytes.length == 0 : all.getLast().end() == bytes.length;
        int known = all.isEmpty() ? 0 : all.getLast().end();
        if (references.stream().anyMatch(reference -> reference.offset() >= known)) {
            throw new BadInputException(
                    "it refers to a symbol beyond offset " + known
                            + ", where it has data or an instruction of APX or AVX10.2; address memory through a register there");
        }
        long returns = all.stream()
                .filter(each -> each.instruction().getMnemonic() == Mnemonic.RET)
                .count();
        int size = bytes.length;
        if (whole
                && returns == 1
                && all.size() > 1
                && all.getLast().instruction().getMnemonic() == Mnemonic.RET
                && !callsItself(all)) {
            size = all.removeLast().start();
            returns = 0;
            linker.relinking.leaveOutReturn();
        }
        for (Located each : all) {
            linker.relink(each, size);
        }
        Bytes own = Bytes.of(bytes).slice(0, size);
        boolean called = returns > 1 && !callsItself(all);
        Code.Raw raw = called ? linker.asFunction(own) : new Code.Raw(own, "", List.copyOf(linker.distances));
        Dataflow flow = new Dataflow(all.stream().map(Located::instruction).toList(), whole, registers, features);
        return flow.routine(raw, own, linker.relinking.notes());
    }

    private static boolean callsItself(List<Located> all) {
        return all.stream().anyMatch(each -> each.instruction().isCallNear());
    }

    /** Code with a branch may jump over data. */
    private static boolean isStraight(List<Located> all) {
        return all.stream().allMatch(each -> each.instruction().getFlowControl() == FlowControl.NEXT);
    }

    /** Stops at bytes that iced does not know. */
    private static List<Located> decode(byte[] bytes) {
        List<Located> all = new ArrayList<>();
        Decoder decoder = new Decoder(64, bytes);
        while (decoder.getIP() < bytes.length) {
            Instruction instruction = decoder.decode();
            if (decoder.getLastError() == DecoderError.NO_MORE_BYTES && isStraight(all)) {
                throw new BadInputException(
                        "the bytes from offset " + instruction.getIP() + " are not a whole instruction");
            }
            if (instruction.isInvalid()) {
                break;
            }
            all.add(new Located(instruction, decoder.getConstantOffsets(instruction)));
        }
        return all;
    }

    /** A return is too short to be turned into a jump, so code with several is called: {@code call 1f; jmp 2f; 1: ...; 2:}. */
    private Code.Raw asFunction(Bytes own) {
        byte[] entry = new byte[2 * CALL_BYTES];
        ByteBuffer.wrap(entry)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 0xe8)
                .putInt(CALL_BYTES)
                .put((byte) 0xe9)
                .putInt(own.size());
        relinking.note("it has several returns, so it is timed with a call and a jump");
        List<Code.Distance> moved = distances.stream()
                .map(at -> new Code.Distance(at.offset() + entry.length, at.target()))
                .toList();
        return new Code.Raw(Bytes.join(List.of(Bytes.of(entry), own)), "", moved);
    }

    private void relink(Located located, int size) {
        Instruction instruction = located.instruction();
        int flow = instruction.getFlowControl();
        if (flow == FlowControl.CONDITIONAL_BRANCH || instruction.isJmpShortOrNear() || instruction.isCallNear()) {
            branch(located, size);
            return;
        }
        if (instruction.isIPRelativeMemoryOperand()) {
            relative(located);
        }
        for (int offset = located.start(); offset < located.end(); offset++) {
            UserCode.Reference reference = references.get(offset);
            if (reference != null && reference.type() == ABSOLUTE_64) {
                code.putLong(offset, relinking.address(reference));
            } else if (reference != null && ABSOLUTE_32.contains(reference.type())) {
                code.putInt(offset, (int) relinking.address(reference));
            }
        }
    }

    private void relative(Located located) {
        int field = located.start() + located.fields().displacementOffset;
        UserCode.Reference reference = references.get(field);
        long target = located.instruction().getMemoryDisplacement64();
        if (reference != null && reference.codeOffset().isPresent()) {
            code.putInt(field, (int) (reference.codeOffset().getAsLong() - field));
        } else if (reference != null) {
            distances.add(new Code.Distance(field, relinking.address(reference)));
        } else if (!placed && (target < 0 || target > code.capacity())) {
            distances.add(new Code.Distance(field, relinking.invent(Long.toString(target)) - (located.end() - field)));
            relinking.note("operands relative to RIP point at one place in every copy");
        }
    }

    private void branch(Located located, int size) {
        Instruction instruction = located.instruction();
        int field = located.start() + located.fields().immediateOffset;
        UserCode.Reference reference = references.get(field);
        long target = reference == null
                ? instruction.getNearBranchTarget()
                : reference.codeOffset().orElse(Integer.MIN_VALUE) + located.end() - field;
        if (instruction.isCallNear() && (target < 0 || target > size)) {
            throw Relinking.callOutside(reference == null ? "" : reference.symbol());
        }
        long distance = relinking.branchTarget(
                        target,
                        located.end() == size && instruction.getFlowControl() == FlowControl.CONDITIONAL_BRANCH,
                        size)
                - located.end();
        if (located.fields().immediateSize == Integer.BYTES) {
            code.putInt(field, (int) distance);
        } else if (distance == (byte) distance) {
            code.put(field, (byte) distance);
        } else {
            throw new BadInputException("a short branch at offset " + located.start()
                    + " leaves it, and is too far from its end to lead there");
        }
    }
}
