package dev.exegete.isa.risc;

import dev.exegete.code.Loop;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.RegisterClass;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The register files of one CPU, and the general registers that the harness uses. */
public final class Registers {
    /**
     * General registers with a job, by their place in the file.
     *
     * @param counter counts trips in generated code
     * @param borrowed two that set-up and clean-up overwrite, so that no loop may count in them
     * @param temporaries the interpreter's three
     * @param scratch see {@link UserCode#scratchPointer}
     */
    public record Jobs(int counter, List<Integer> borrowed, List<Integer> temporaries, int scratch) {}

    private final List<RiscBank> files;
    private final Jobs jobs;
    private final Pattern absent;
    private final Map<Register, Optional<RiscBank>> homes = new ConcurrentHashMap<>();
    private final Map<String, List<Register>> choices = new ConcurrentHashMap<>();

    /**
     * The general file comes first. Files are set up from last to first, so state that borrows a register comes late.
     *
     * @param absent matches the registers that only other CPUs have, if no file holds them
     */
    public Registers(List<RiscBank> files, Jobs jobs, String absent) {
        this.files = List.copyOf(files);
        this.jobs = jobs;
        this.absent = Pattern.compile(absent);
    }

    public Optional<RiscBank> file(Register register) {
        return homes.computeIfAbsent(
                register,
                _ -> files.stream().filter(file -> file.holds(register)).findFirst());
    }

    public RiscBank general() {
        return files.getFirst();
    }

    public boolean isGeneral(Operand operand) {
        return operand instanceof Register register && file(register).equals(Optional.of(general()));
    }

    List<RiscBank> files() {
        return files;
    }

    Jobs jobs() {
        return jobs;
    }

    RiscBank.Member general(int number) {
        return general().members().get(number);
    }

    String borrowed(int which) {
        return general(jobs.borrowed().get(which)).text();
    }

    /** The name in assembly of a register's first member. */
    String text(Register register) {
        return file(register).orElseThrow().parts(register).getFirst().text();
    }

    Loop loop() {
        return new Loop(general(jobs.counter()).register(), false);
    }

    boolean isAbsent(Register register) {
        return absent.matcher(register.name()).matches();
    }

    /** The class for pointers to which LLVM gives none. */
    RegisterClass pointers() {
        return new RegisterClass(
                "pointers",
                general().members().stream().map(RiscBank.Member::register).toList());
    }

    /** What generated code may take from a class, with no two in one member; its first register if there is none. */
    public List<Register> choices(RegisterClass wanted) {
        return choices.computeIfAbsent(wanted.name(), _ -> {
            Map<List<RiscBank.Member>, Register> distinct = new LinkedHashMap<>();
            for (Register register : wanted.members()) {
                file(register)
                        .map(file -> file.parts(register))
                        .filter(parts -> parts.stream().allMatch(RiscBank.Member::free))
                        .ifPresent(parts -> distinct.putIfAbsent(parts, register));
            }
            return distinct.isEmpty() ? List.of(wanted.members().getFirst()) : List.copyOf(distinct.values());
        });
    }
}
