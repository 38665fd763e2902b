package dev.exegete.engine;

import dev.exegete.benchmark.Progress;
import dev.exegete.binary.CodeFile;
import dev.exegete.failure.BadInputException;
import dev.exegete.harness.Program;
import dev.exegete.jobs.LoopsJob;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Subtarget;
import dev.exegete.sampling.Effort;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Opens what {@code loops} needs for each instruction set, when it is first needed. */
public final class LoopMachines implements AutoCloseable {
    /** An instruction set: a CPU to predict for, and the features with which any of its assembly is read. */
    private record Known(String triple, String cpu, List<String> features) {}

    private static final List<Known> KNOWN = List.of(
            new Known("x86_64-linux-gnu", "skylake", List.of()),
            new Known("aarch64-linux-gnu", "neoverse-v2", List.of("+all")),
            new Known("riscv64-linux-gnu", "sifive-p670", List.of()),
            new Known("powerpc64le-linux-gnu", "pwr10", List.of()),
            new Known("mips64el-linux-gnuabi64", "mips64r2", List.of()),
            new Known("mipsel-linux-gnu", "mips32r2", List.of()),
            new Known("mips-linux-gnu", "mips32r2", List.of()));

    private final Settings settings;
    private final Optional<Path> model;
    private final Map<Subtarget, CodeFile.Candidate> readers = new HashMap<>();
    private final Map<String, Machine> machines = new HashMap<>();

    public LoopMachines(Settings settings, Optional<Path> model) {
        this.settings = settings;
        this.model = model;
    }

    /** A text is tried as the instruction set that was named, or else as this machine's and then as the others. */
    public LoopsJob job(Effort effort, Progress progress, Function<Llvm, Consumer<Program>> observer) {
        Subtarget asked = settings.subtarget();
        List<Subtarget> tried = new ArrayList<>(List.of(asked.triple() == null ? Subtarget.HOST : asked));
        if (asked.triple() == null) {
            KNOWN.forEach(known -> tried.add(new Subtarget(known.triple(), known.cpu(), known.features())));
        }
        return new LoopsJob(
                tried.stream()
                        .<Supplier<CodeFile.Candidate>>map(subtarget -> () -> reader(subtarget))
                        .toList(),
                architecture -> {
                    Machine machine =
                            machine(architecture, reader(tried.getFirst()).llvm());
                    return machine.loopSite(effort, observer.apply(machine.llvm()));
                },
                progress);
    }

    private synchronized CodeFile.Candidate reader(Subtarget subtarget) {
        return readers.computeIfAbsent(subtarget, _ -> {
            Llvm llvm = Llvm.open(settings.bridge(), subtarget);
            return new CodeFile.Candidate(llvm, Targets.syntax(llvm));
        });
    }

    private synchronized Machine machine(String architecture, Llvm first) {
        Subtarget asked = settings.subtarget();
        if (architecture.equals(first.tables().architecture())) {
            return machines.computeIfAbsent(architecture, _ -> Machine.open(settings, model));
        }
        Known known = KNOWN.stream()
                .filter(each -> asked.triple() == null && each.triple().startsWith(architecture + "-"))
                .findFirst()
                .orElseThrow(() -> new BadInputException("the code is for " + architecture
                        + (asked.triple() == null
                                ? "; name its --mtriple and --mcpu"
                                : ", and --mtriple is " + asked.triple())));
        String cpu = Objects.requireNonNullElse(asked.cpu(), known.cpu());
        Settings foreign = settings.with(new Subtarget(known.triple(), cpu, asked.attributes()));
        return machines.computeIfAbsent(architecture, _ -> Machine.open(foreign, model));
    }

    @Override
    public synchronized void close() {
        machines.values().forEach(Machine::close);
        readers.values().forEach(reader -> reader.llvm().close());
    }
}
