package dev.exegete.isa.aarch64;

import dev.exegete.isa.Abi;
import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ReplayCode;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.isa.ThreadCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

final class A64ProgramCode implements ProgramCode {
    private static final int FRAME_POINTER = 29;

    /** X0 to X30, the stack pointer and the program counter. A kernel's addresses have one of these widths, and a signature lies above. */
    private static final SampledRegisters SAMPLED = new SampledRegisters(
            Objects.requireNonNull(Abi.GENERIC_SYSCALLS.get(Abi.Syscall.PERF_EVENT_OPEN)),
            (1L << (A64ThreadCode.PC + 1)) - 1,
            A64ThreadCode.PC,
            A64Emitter.SP,
            FRAME_POINTER,
            IntStream.rangeClosed(0, A64Emitter.SP).boxed().toList(),
            OptionalInt.of(A64Emitter.LINK),
            List.of(52, 48, 47, 42, 39, 36));

    @Override
    public SampledRegisters sampled() {
        return SAMPLED;
    }

    @Override
    public ThreadCode threads() {
        return new A64ThreadCode();
    }

    @Override
    public Set<Store> stores(Bytes code) {
        return Arrays.stream(A64Emitter.decode(code))
                .mapToObj(A64Memory::of)
                .flatMap(Optional::stream)
                .filter(memory -> memory.writes() && memory.base() != A64Emitter.SP)
                .map(memory -> new Store(
                        memory.base(),
                        memory.index(),
                        1 << memory.shift(),
                        memory.lanes().isPresent() ? 0 : memory.displacement()))
                .collect(Collectors.toSet());
    }

    @Override
    public TraceCode tracing(long data) {
        return new A64TraceCode(data);
    }

    @Override
    public ReplayCode replaying(long data) {
        return new A64ReplayCode(data);
    }
}
