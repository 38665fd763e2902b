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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens what {@code loops} needs for each instruction set, when it is first needed. */
public final class LoopMachines implements AutoCloseable {
    /**
     * An instruction set.
     *
     * @param names a pattern for the first parts of its triples, and LLVM's name for it
     * @param cpu one to predict for
     * @param features those with which any of its assembly is read
     */
    private record Known(String names, String triple, String cpu, List<String> features) {
        Known(String names, String triple, String cpu) {
            this(names, triple, cpu, List.of());
        }
    }

    /** A text is tried in this order. Thumb that does not name its profile is taken for a microcontroller's. */
    private static final List<Known> KNOWN = List.of(
            new Known("x86_64h?|amd64", "x86_64-linux-gnu", "skylake"),
            new Known("aarch64|arm64e?", "aarch64-linux-gnu", "neoverse-v2", List.of("+all")),
            new Known("riscv64", "riscv64-linux-gnu", "sifive-p670"),
            new Known("powerpc64le|ppc64le", "powerpc64le-linux-gnu", "pwr10"),
            new Known("mips64el", "mips64el-linux-gnuabi64", "mips64r2"),
            new Known("mipsel", "mipsel-linux-gnu", "mips32r2"),
            new Known("mips", "mips-linux-gnu", "mips32r2"),
            new Known("i[3-6]86", "i686-linux-gnu", "skylake"),
            new Known("thumb(v[\\d.]+[es]?-?m.*)?", "thumb-none-eabi", "cortex-m85"),
            new Known("arm(v.*)?", "arm-none-eabi", "cortex-a57"),
            new Known("thumbv.*", "thumb-none-eabi", "cortex-a57"),
            new Known("riscv32", "riscv32-none-elf", "sifive-e76"),
            new Known("systemz|s390x", "s390x-linux-gnu", "z16"),
            new Known("powerpc64|ppc64", "powerpc64-linux-gnu", "pwr10"),
            new Known("loongarch64", "loongarch64-linux-gnu", "la664"));

    private static final Pattern ARM = Pattern.compile("^(arm(?!64)|thumb)");

    /** Code is assembled and decoded as ELF, whatever system it is for. */
    private static final Pattern OTHER_SYSTEM =
            Pattern.compile("-(apple|.*(darwin|macho|windows|mingw|cygwin|uefi)).*");

    private final Settings settings;
    private final Optional<Path> model;
    private final Map<Subtarget, CodeFile.Candidate> readers = new HashMap<>();
    private final Map<Subtarget, Machine> machines = new HashMap<>();

    public LoopMachines(Settings settings, Optional<Path> model) {
        Subtarget asked = settings.subtarget();
        this.settings = asked.triple() == null
                ? settings
                : settings.with(new Subtarget(
                        OTHER_SYSTEM.matcher(asked.triple()).replaceFirst("-linux-gnu"),
                        asked.cpu(),
                        asked.attributes()));
        this.model = model;
    }

    /** A text is tried as the instruction set that was named, or else as this machine's and then as the others. */
    public LoopsJob job(
            Effort effort, Progress progress, Function<Llvm, Consumer<Program>> observer, Consumer<String> warn) {
        Subtarget asked = settings.subtarget();
        List<Subtarget> tried = new ArrayList<>(List.of(asked.triple() == null ? Subtarget.HOST : asked));
        if (asked.triple() == null) {
            KNOWN.forEach(known -> tried.add(new Subtarget(known.triple(), known.cpu(), known.features())));
        }
        return new LoopsJob(
                tried.stream()
                        .<Supplier<CodeFile.Candidate>>map(subtarget -> () -> reader(subtarget))
                        .toList(),
                variant -> {
                    Machine machine = machine(variant, reader(tried.getFirst()).llvm());
                    return machine.loopSite(effort, observer.apply(machine.llvm()));
                },
                progress,
                warn);
    }

    private synchronized CodeFile.Candidate reader(Subtarget subtarget) {
        return readers.computeIfAbsent(subtarget, _ -> {
            Llvm llvm = Llvm.open(settings.bridge(), subtarget);
            return new CodeFile.Candidate(llvm, Targets.syntax(llvm));
        });
    }

    private synchronized Machine machine(String variant, Llvm first) {
        return machines.computeIfAbsent(subtarget(variant, first), own -> Machine.open(settings.with(own), model));
    }

    /** {@code variant} is LLVM's name for an instruction set, or the first part of a triple. */
    private Subtarget subtarget(String variant, Llvm first) {
        if (!Targets.followsBranches(variant)) {
            throw new BadInputException("the code is for " + variant
                    + ", where LLVM does not say what a branch leads to, so its loops cannot be found");
        }
        Subtarget asked = settings.subtarget();
        String triple = asked.triple();
        String architecture = first.tables().architecture();
        Optional<Known> known =
                KNOWN.stream().filter(each -> variant.matches(each.names())).findFirst();
        Matcher state = ARM.matcher(variant);
        if (triple != null && state.find() && ARM.matcher(triple).find()) {
            // One triple serves compilers for both states, and the code says which it is in.
            return new Subtarget(ARM.matcher(triple).replaceFirst(state.group()), asked.cpu(), asked.attributes());
        }
        if (variant.equals(architecture)
                || first.tables().triple().startsWith(variant + "-")
                || known.filter(each -> architecture.matches(each.names())).isPresent()) {
            return asked;
        }
        if (triple != null || known.isEmpty()) {
            throw new BadInputException("the code is for " + variant
                    + (triple == null ? "; name its --mtriple and --mcpu" : ", and --mtriple is " + triple));
        }
        return new Subtarget(
                known.get().triple(),
                Objects.requireNonNullElse(asked.cpu(), known.get().cpu()),
                asked.attributes());
    }

    @Override
    public synchronized void close() {
        machines.values().forEach(Machine::close);
        readers.values().forEach(reader -> reader.llvm().close());
    }
}
