package dev.exegete.exegesis;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.OpcodePlan;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.cli.Console;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.input.SnippetFile;
import dev.exegete.input.UserSnippet;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.OpcodeResult;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** llvm-exegesis's three measuring modes. */
final class MeasuringModes {
    /** Opcodes, and what makes records of them. */
    record Generator(OpcodeCatalog catalog, ExegesisBenchmarker benchmarker) {}

    /** A record to be made, with why its code is not run if it is not. */
    private record Task(InstructionTemplate template, ExegesisBenchmarker benchmarker, String refusal) {}

    /** Records are written after each so many, in order. */
    private static final int TEMPLATES_AT_ONCE = 80;

    private final Console console;
    private final ExegesisFlags flags;
    private final Llvm llvm;
    private final Syntax syntax;
    private final OpcodeCatalog catalog;
    private final ExegesisBenchmarker run;

    /** Where code is run, what gives a record with an error to an opcode that cannot be. */
    private final Optional<Supplier<Generator>> unrunnable;

    MeasuringModes(
            Console console,
            ExegesisFlags flags,
            Llvm llvm,
            Syntax syntax,
            Generator usual,
            Optional<Supplier<Generator>> unrunnable) {
        this.unrunnable = unrunnable;
        this.console = console;
        this.flags = flags;
        this.llvm = llvm;
        this.syntax = syntax;
        this.catalog = usual.catalog();
        this.run = usual.benchmarker();
    }

    /** The input is read and checked before the output is opened, so a mistake costs no earlier results. */
    void measureInto(String file) {

        Consumer<ExegesisOutput> work = flags.snippetsFile.isEmpty() ? opcodes(tasks()) : snippets(sources());
        try (var output = new ExegesisOutput(console, flags, llvm, file)) {
            work.accept(output);
            output.finish();
        }
    }

    private List<UserSnippet> sources() {
        String file = flags.snippetsFile;
        try (InputStream in = console.source(file).opener().open()) {
            List<UserSnippet> sources = SnippetFile.readPossiblyEmpty(file, in, llvm, syntax, null);
            if (flags.execution == ExegesisFlags.Execution.INPROCESS
                    && sources.stream()
                            .map(source -> source.annotations().memory())
                            .anyMatch(MeasuringModes::isAnnotated)) {
                throw new BadInputException(
                        "Memory and snippet address annotations are only supported in subprocess execution mode");
            }
            return sources;
        } catch (IOException e) {
            throw new BadInputException("cannot read snippet: " + file + ": " + Causes.of(e), e);
        } catch (BadInputException e) {

            throw e.getCause() instanceof LlvmException
                    ? new BadInputException("cannot parse asm file: " + e.getMessage(), e)
                    : e;
        }
    }

    private static boolean isAnnotated(AddressSpace memory) {
        return memory.codeAddress().isPresent() || memory.storages().stream().anyMatch(storage -> !storage.isSection());
    }

    private Consumer<ExegesisOutput> snippets(List<UserSnippet> sources) {
        List<ExegesisBenchmarker.Answer> answers =
                sources.stream().map(run::snippet).toList();
        return output -> {
            if (answers.isEmpty()) {
                output.add(run.emptySnippet());
            }
            answers.forEach(output::add);
        };
    }

    private List<Integer> chosen() {
        List<String> names = catalog.names();
        if (flags.opcodeIndex < -1 || flags.opcodeIndex >= names.size()) {
            throw new BadInputException("--opcode-index must be from 1 to " + (names.size() - 1) + ", or -1 for all");
        }
        if (flags.opcodeIndex != 0) {
            return flags.opcodeIndex > 0
                    ? List.of(flags.opcodeIndex)
                    : IntStream.range(1, names.size()).boxed().toList();
        }
        List<Integer> ids = new ArrayList<>();
        for (String name : flags.opcodeNames.split(",+", 0)) {
            if (!names.contains(name)) {
                throw new BadInputException("unknown opcode " + name + Causes.nearest(name, names));
            }
            ids.add(names.indexOf(name));
        }
        return ids;
    }

    private List<Task> tasks() {
        List<Integer> chosen = chosen();
        OpcodePlan plan = catalog.plan(chosen);
        Map<String, String> refusals = new HashMap<>();
        for (OpcodeResult skipped : plan.skipped()) {
            skip(skipped.opcode(), skipped.notes().getFirst());
            refusals.put(skipped.opcode(), "not run: " + skipped.notes().getFirst());
        }
        List<Task> tasks = new ArrayList<>();
        plan.subjects().stream()
                .flatMap(subject -> templates(catalog, subject))
                .forEach(template -> tasks.add(new Task(template, run, "")));
        if (unrunnable.isPresent() && !refusals.isEmpty()) {
            Generator other = unrunnable.get().get();
            for (RunnableOpcode subject : other.catalog().named(refusals.keySet())) {
                String refusal = requireNonNull(refusals.get(subject.name()));
                templates(other.catalog(), subject)
                        .forEach(template -> tasks.add(new Task(template, other.benchmarker(), refusal)));
            }
            Map<Integer, Integer> places = new HashMap<>();
            chosen.forEach(id -> places.putIfAbsent(id, places.size()));
            tasks.sort(Comparator.comparing(
                    task -> requireNonNull(places.get(task.template().opcode().id()))));
        }
        return tasks;
    }

    private Stream<InstructionTemplate> templates(OpcodeCatalog from, RunnableOpcode subject) {
        List<InstructionTemplate> kept = subject.templates().stream()
                .filter(template -> !setsVectorType(template)
                        || flags.configFilter.matcher(template.variant()).find())
                .limit(flags.maxConfigs)
                .toList();
        if (kept.isEmpty()) {
            skip(subject.name(), "no config matches --riscv-filter-config");
        } else if (flags.needsClass && from.classes(kept).getFirst().isEmpty()) {
            skip(subject.name(), "ignoring instruction without sched class");
            return Stream.empty();
        }
        return kept.stream();
    }

    private void write(List<Task> tasks, ExegesisOutput output) {
        Map<ExegesisBenchmarker, Iterator<Optional<ExegesisBenchmarker.Answer>>> answers = new HashMap<>();
        tasks.stream()
                .collect(Collectors.groupingBy(
                        Task::benchmarker, Collectors.mapping(Task::template, Collectors.toList())))
                .forEach((benchmarker, own) ->
                        answers.put(benchmarker, benchmarker.opcodes(own).iterator()));
        for (Task task : tasks) {
            Optional<ExegesisBenchmarker.Answer> answer =
                    requireNonNull(answers.get(task.benchmarker())).next();
            if (answer.isEmpty()) {
                skip(task.template().opcode().name(), "No strategy found to make the execution serial");
            } else if (task.refusal().isEmpty()) {
                output.add(answer.get());
            } else {
                output.add(answer.get().benchmark().failed(task.refusal()));
            }
        }
    }

    private Consumer<ExegesisOutput> opcodes(List<Task> tasks) {
        return output -> {
            long start = System.nanoTime();
            for (int from = 0; from < tasks.size() && output.isWanted(); from += TEMPLATES_AT_ONCE) {
                int to = Math.min(from + TEMPLATES_AT_ONCE, tasks.size());
                write(tasks.subList(from, to), output);
                if (flags.progress) {
                    Duration left = Duration.ofNanos((System.nanoTime() - start) / to * (tasks.size() - to));
                    console.err()
                            .printf(
                                    Locale.ROOT,
                                    "Processing... %d%%, ETA %02d:%02d%n",
                                    100 * to / tasks.size(),
                                    left.toMinutes(),
                                    left.toSecondsPart());
                }
            }
        };
    }

    private boolean setsVectorType(InstructionTemplate template) {
        return llvm.tables()
                .findRegister("VTYPE")
                .filter(type -> template.context().registers().stream()
                        .anyMatch(start -> start.register().equals(type)))
                .isPresent();
    }

    private void skip(String opcode, String reason) {
        console.err().println(opcode + ": " + reason);
    }
}
