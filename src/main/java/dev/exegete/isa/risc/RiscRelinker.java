package dev.exegete.isa.risc;

import dev.exegete.code.Code;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Relinking;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a user's code fit to be laid end to end: its branches stay within it, and its data has addresses. */
final class RiscRelinker {
    /** The code to run, the instructions in it as they were written, and what had to be changed. */
    record Done(Code.Raw code, List<Located> instructions, List<String> notes) {}

    private final Isa isa;
    private final Linking linking;
    private final Map<Integer, UserCode.Reference> references = new LinkedHashMap<>();
    private final Relinking relinking;

    private RiscRelinker(Isa isa, List<UserCode.Reference> all, long spare) {
        this.relinking = new Relinking(spare);
        this.isa = isa;
        this.linking = isa.linking();
        // A second reference at one place is only a hint to the linker.
        all.forEach(reference -> references.putIfAbsent(reference.offset(), reference));
    }

    static Done relink(Isa isa, Bytes code, List<UserCode.Reference> references, long spare) {
        return new RiscRelinker(isa, references, spare).relink(code);
    }

    private Done relink(Bytes written) {
        Bytes code = withoutReturn(written);
        List<Located> instructions = Located.decode(isa, code);
        if (instructions.stream().mapToInt(Located::size).sum() < code.size()) {
            relinking.note("LLVM cannot decode all of it for this CPU, so some of its registers may not be set");
        }
        ByteBuffer bytes = ByteBuffer.wrap(code.toArray());
        for (Located each : instructions) {
            String text = each.instance().text();
            if (linking.returns().matcher(text).matches()) {
                throw new BadInputException("it returns before its end; mark a region without the return");
            }
            if (linking.calls().matcher(text).matches()) {
                checkCall(each, code.size());
            }
            if (linking.relative().matcher(text).matches()) {
                redirect(each, code.size()).ifPresent(changed -> bytes.put(each.offset(), changed.toArray()));
            }
        }
        List<Code.Distance> distances =
                references.values().stream().map(this::distance).toList();
        return new Done(
                new Code.Raw(Bytes.of(bytes.array()), "the snippet", distances), instructions, relinking.notes());
    }

    /** The instruction in a return's delay slot stays. */
    private Bytes withoutReturn(Bytes code) {
        for (Located each : Located.decode(isa, code)) {
            if (linking.returns().matcher(each.instance().text()).matches() && endOf(each) >= code.size()) {
                if (each.size() == code.size()) {
                    throw new BadInputException("it holds nothing but a return");
                }
                relinking.leaveOutReturn();
                UserCode.Reference slot = references.remove(each.end());
                if (slot != null) {
                    references.put(each.offset(), slot.at(each.offset()));
                }
                return Bytes.join(List.of(code.slice(0, each.offset()), code.slice(each.end(), code.size())));
            }
        }
        return code;
    }

    private static int endOf(Located branch) {
        return branch.end() + (branch.instance().opcode().is(Opcode.Trait.HAS_DELAY_SLOT) ? branch.size() : 0);
    }

    private void checkCall(Located call, int size) {
        UserCode.Reference reference = references.get(call.offset());
        if (reference != null && !linking.patches().containsKey(reference.type())) {
            throw Relinking.callOutside(reference.symbol());
        }
        if (reference == null && (decodedTarget(call) < 0 || decodedTarget(call) > size)) {
            throw Relinking.callOutside("");
        }
    }

    private long decodedTarget(Located branch) {
        Instance instance = branch.instance();
        return branch.offset()
                + ((Operand.Immediate) instance.operand(instance.immediates().getLast())).value() * linking.unit();
    }

    /** The branch's new bytes, if it must change. */
    private Optional<Bytes> redirect(Located branch, int size) {
        Instance instance = branch.instance();
        int operand = instance.immediates().getLast();
        long decoded = decodedTarget(branch);
        UserCode.Reference reference = references.remove(branch.offset());
        long written = reference == null ? decoded : reference.codeOffset().orElse(-1);
        if (endOf(branch) > size) {
            throw new BadInputException("it ends before the delay slot of '" + instance.text() + "'");
        }
        long target = relinking.branchTarget(
                written,
                endOf(branch) == size
                        && !linking.always().matcher(instance.text()).matches(),
                size);
        if (target == decoded) {
            return Optional.empty();
        }
        long distance = target - branch.offset();
        List<Operand> operands = new ArrayList<>(instance.inst().operands());
        operands.set(operand, new Operand.Immediate((distance - linking.bias()) / linking.unit()));
        return Optional.of(isa.llvm()
                .roundTrip(List.of(new Inst(instance.inst().opcode(), 0, operands)))
                .getFirst()
                .filter(trip ->
                        trip.decoded().inst().operands().contains(new Operand.Immediate(distance / linking.unit())))
                .orElseThrow(
                        () -> new BadInputException("'" + instance.text() + "' cannot reach the end of the snippet"))
                .bytes());
    }

    private Code.Distance distance(UserCode.Reference reference) {
        Code.Patch patch = linking.patches().get(reference.type());
        // The low part of a distance may name the instruction that holds its high part.
        UserCode.Reference high = reference.codeOffset().isPresent()
                ? references.get((int) reference.codeOffset().getAsLong())
                : reference;
        if (patch == null || high == null) {
            throw new BadInputException("its reference to '" + reference.symbol() + "' (relocation type "
                    + reference.type() + ") cannot be filled in; pass the address in a register");
        }
        long target = relinking.address(high);
        return new Code.Distance(reference.offset(), target + reference.offset() - high.offset(), patch);
    }
}
