package dev.exegete.isa.powerpc;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.Rules;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Wires little-endian PowerPC 64 together. */
public final class PpcTarget {
    private static final int EM_PPC64 = 21;
    private static final int ELF_V2 = 2;
    private static final int PC_IN_UCONTEXT = 488;
    private static final int IOC_NONE = 1 << 29;
    private static final Map<Abi.Syscall, Integer> SYSCALLS = Abi.syscalls("""
            read=3 write=4 exit_group=234 mmap=90 lseek=19 ftruncate=93 memfd_create=360
            rt_sigaction=173 sigaltstack=185 setitimer=104 prctl=171 prlimit=325 seccomp=358
            sched_setaffinity=222 perf_event_open=319 ioctl=54 munmap=91
            """);
    private static final Abi ABI = new Abi(
            DataModel.LITTLE_64,
            new Abi.Identity(EM_PPC64, ELF_V2, Map.of()),
            Abi.Signals.usual(PC_IN_UCONTEXT, 0),
            AddressSpace.LARGEST_PAGE,
            IOC_NONE,
            SYSCALLS);

    private PpcTarget() {}

    public static Target of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        Registers registers = PpcRegisters.of(tables);
        var assembly = new PpcAssembly(List.of(tables.register("CR7")));
        var semantics = new PpcSemantics(tables, registers);
        Rules rules = PpcRules.of(tables.enabledFeatures());
        return new Isa(llvm, ABI, registers, assembly, semantics, rules, linking()).target(generation);
    }

    private static Linking linking() {
        Code.Patch low = (word, _, target) -> word | ((int) target & 0xffff);
        Code.Patch high = (word, _, target) -> word | (int) target >>> 16;
        Code.Patch adjusted = (word, _, target) -> word | (int) (target + 0x8000) >>> 16;
        return new Linking(
                Pattern.compile("(b|bc|b[tf]|bdn?z[tf]?)[-+]? .*"),
                Pattern.compile("b .*"),
                Pattern.compile("bl .*"),
                Pattern.compile("blr"),
                4,
                0,
                _ -> 4,
                Map.of(
                        4, low, // R_PPC64_ADDR16_LO
                        5, high, // R_PPC64_ADDR16_HI
                        6, adjusted, // R_PPC64_ADDR16_HA
                        57, low)); // R_PPC64_ADDR16_LO_DS
    }
}
