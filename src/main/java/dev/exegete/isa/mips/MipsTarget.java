package dev.exegete.isa.mips;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Struct;
import dev.exegete.isa.Target;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.Linking;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.Rules;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Wires MIPS together, for the o32 and n64 ABIs. */
public final class MipsTarget {
    private static final int PT_MIPS_ABIFLAGS = 0x7000_0003;
    private static final int EM_MIPS = 8;
    private static final int EF_MIPS_FP64 = 0x200;
    private static final int EF_MIPS_NAN2008 = 0x400;
    private static final int EF_MIPS_ABI_O32 = 0x1000;
    private static final int SA_SIGINFO = 8;
    private static final int IOC_NONE = 1 << 29;
    private static final Map<Abi.Syscall, Integer> N64_SYSCALLS = Abi.syscalls("""
            read=5000 write=5001 exit_group=5205 mmap=5009 lseek=5008 ftruncate=5075 memfd_create=5314
            rt_sigaction=5013 sigaltstack=5129 setitimer=5036 prctl=5153 prlimit=5297 seccomp=5312
            sched_setaffinity=5195 perf_event_open=5292 ioctl=5015 munmap=5011
            """);
    private static final Map<Abi.Syscall, Integer> O32_SYSCALLS = Abi.syscalls("""
            read=4003 write=4004 exit_group=4246 mmap=4090 lseek=4019 ftruncate=4093 memfd_create=4354
            rt_sigaction=4194 sigaltstack=4206 setitimer=4104 prctl=4192 prlimit=4338 seccomp=4352
            sched_setaffinity=4239 perf_event_open=4333 ioctl=4054 munmap=4091
            """);

    /** SIGBUS, SIGPROF and SIGSYS. */
    private static final Map<Integer, Integer> SIGNALS = Map.of(7, 10, 27, 29, 31, 12);

    private MipsTarget() {}

    /** Empty before release 2, which cannot read a clock, and in the compressed encodings. */
    public static Optional<Target> of(Llvm llvm, Generation generation) {
        Tables tables = llvm.tables();
        Set<String> features = tables.enabledFeatures();
        if (!features.contains("mips32r2") || features.contains("micromips") || features.contains("mips16")) {
            return Optional.empty();
        }
        Registers registers = MipsRegisters.of(tables);
        var assembly = new MipsAssembly(tables.dataModel(), features.contains("msa"));
        Abi abi = abi(tables.dataModel(), features);
        Rules rules = MipsSemantics.rules(features);
        Isa isa = new Isa(llvm, abi, registers, assembly, new MipsSemantics(registers), rules, linking());
        return Optional.of(isa.target(generation));
    }

    private static Abi abi(DataModel model, Set<String> features) {
        int pcInUcontext = model.isWide() ? 616 : 32;
        var signals = new Abi.Signals(pcInUcontext, SA_SIGINFO, true, SIGNALS);
        Map<Abi.Syscall, Integer> syscalls = model.isWide() ? N64_SYSCALLS : O32_SYSCALLS;
        return new Abi(model, identity(model, features), signals, AddressSpace.LARGEST_PAGE, IOC_NONE, syscalls);
    }

    /** The kernel chooses the width of the floating-point registers and the encoding of NaNs by what the file says. */
    private static Abi.Identity identity(DataModel model, Set<String> features) {
        boolean sixth = features.contains("mips32r6");
        boolean wideFloats = features.contains("fp64");
        int level32 = sixth ? 9 : 7;
        int o32 = wideFloats ? EF_MIPS_ABI_O32 | EF_MIPS_FP64 : EF_MIPS_ABI_O32;
        int flags = model.isWide() ? (level32 + 1) << 28 : level32 << 28 | o32;
        flags |= features.contains("nan2008") ? EF_MIPS_NAN2008 : 0;
        Struct note = new Struct(model).int16(0).int8((long) Byte.SIZE * model.pointerBytes());
        note.int8(sixth ? 6 : 2); // isa_rev
        note.int8(model.isWide() ? 2 : 1); // gpr_size
        note.int8(wideFloats ? 2 : 1).int8(0); // cpr1_size and cpr2_size
        note.int8(wideFloats && !model.isWide() ? 6 : 1).int64(0).int64(0); // fp_abi, and no extensions
        return new Abi.Identity(EM_MIPS, flags, Map.of(PT_MIPS_ABIFLAGS, note.bytes()));
    }

    /** The o32 ABI keeps an addend in the instruction's immediate. */
    private static int added(int word, long amount) {
        return (word & ~0xffff) | ((int) (word + amount) & 0xffff);
    }

    private static Linking linking() {
        Code.Patch high = (word, _, target) -> added(word, (target + 0x8000) >> 16);
        Code.Patch low = (word, _, target) -> added(word, target);
        Code.Patch above32Bits = (word, _, _) -> word;
        return new Linking(
                Pattern.compile("(b|bc|b(eq|ne|lt|ge|le|gt)[zu]?[cl]?|bc1(t|f|eqz|nez)l?|bn?z\\..|bn?[ov]+c) .*"),
                Pattern.compile("bc? .*"),
                Pattern.compile("(jal|balc?) .*"),
                Pattern.compile("jrc? \\$ra"),
                1,
                4,
                _ -> 4,
                Map.of(
                        5, high, // R_MIPS_HI16
                        6, low, // R_MIPS_LO16
                        28, above32Bits, // R_MIPS_HIGHER
                        29, above32Bits)); // R_MIPS_HIGHEST
    }
}
