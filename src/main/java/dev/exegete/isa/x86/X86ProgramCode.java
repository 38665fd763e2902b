package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ReplayCode;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.isa.ThreadCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

final class X86ProgramCode implements ProgramCode {
    /** RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP and RIP, then R8 to R15. */
    private static final SampledRegisters SAMPLED = new SampledRegisters(
            298,
            0xff01ffL,
            8,
            7,
            6,
            List.of(0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16),
            OptionalInt.empty(),
            List.of());

    @Override
    public SampledRegisters sampled() {
        return SAMPLED;
    }

    @Override
    public ThreadCode threads() {
        return new X86ThreadCode();
    }

    @Override
    public Set<Store> stores(Bytes code) {
        var facts = new InstructionInfoFactory();
        return X86Emitter.decode(code, 0).stream()
                .flatMap(instruction -> StreamSupport.stream(
                        facts.getInfo(instruction).getUsedMemory().spliterator(), false))
                .filter(memory ->
                        X86BlockTranslator.WRITING.contains(memory.getAccess()) && memory.getBase() != Register.RSP)
                .map(memory -> new Store(
                        X86Emitter.GENERAL.indexOf(memory.getBase()),
                        X86Emitter.GENERAL.indexOf(memory.getIndex()),
                        memory.getScale(),
                        memory.getDisplacement()))
                .filter(store -> store.base() >= 0 || store.index() >= 0)
                .collect(Collectors.toSet());
    }

    @Override
    public TraceCode tracing(long data) {
        return new X86TraceCode(data);
    }

    @Override
    public ReplayCode replaying(long data) {
        return new X86ReplayCode(data);
    }
}
