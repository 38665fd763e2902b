package dev.exegete.engine;

import dev.exegete.isa.Generation;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.Target;
import dev.exegete.isa.aarch64.A64Syntax;
import dev.exegete.isa.aarch64.A64Target;
import dev.exegete.isa.arm.ArmSyntax;
import dev.exegete.isa.mips.MipsTarget;
import dev.exegete.isa.powerpc.PpcTarget;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.isa.riscv.RvSyntax;
import dev.exegete.isa.riscv.RvTarget;
import dev.exegete.isa.x86.X86Target;
import dev.exegete.llvm.Llvm;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The instruction sets that Exegete generates code for. No other shared code knows them. */
final class Targets {
    static final String NAMES = "x86_64, aarch64, riscv64, powerpc64le, and MIPS from release 2 on";

    /** For the others LLVM does not say where a branch leads, so code with loops would seem to have none. */
    private static final Pattern WITH_BRANCHES =
            Pattern.compile("(x86_64|i.86|aarch64|arm|thumb|riscv|powerpc|mips|s390x|systemz|loongarch|amdgcn|bpf).*");

    private Targets() {}

    static boolean followsBranches(String architecture) {
        return WITH_BRANCHES.matcher(architecture).matches();
    }

    /** {@code features} are LLVM's names for what the CPU that runs the code has. */
    static Optional<Target> of(Llvm llvm, Set<String> features, Generation generation) {
        return switch (llvm.tables().architecture()) {
            case "x86_64" -> Optional.of(X86Target.of(llvm, features, generation));
            case "aarch64" -> Optional.of(A64Target.of(llvm, generation));
            case "riscv64" -> Optional.of(RvTarget.of(llvm, generation));
            case "powerpc64le" -> Optional.of(PpcTarget.of(llvm, generation));
            case "mips", "mipsel", "mips64", "mips64el" -> MipsTarget.of(llvm, generation);
            default -> Optional.empty();
        };
    }

    static Syntax syntax(Llvm llvm) {
        return switch (llvm.tables().architecture()) {
            case "x86_64", "i386" -> X86Target.SYNTAX;
            case "aarch64" -> A64Syntax.SYNTAX;
            case "riscv64", "riscv32" -> RvSyntax.SYNTAX;
            case "arm" -> ArmSyntax.ARM;
            case "thumb" -> ArmSyntax.THUMB;
            case "powerpc64le", "powerpc64", "powerpc" -> RiscSyntax.POWERPC;
            case "mips", "mipsel", "mips64", "mips64el" -> RiscSyntax.MIPS;
            case "s390x" -> RiscSyntax.SYSTEMZ;
            default -> Syntax.SINGLE;
        };
    }

    /** Slow preparations that do not depend on any setting. */
    static void preload() {
        X86Target.preload();
    }
}
