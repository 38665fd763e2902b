package dev.exegete.exegesis;

import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.OpcodePlan;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.cli.Console;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.format.Measurements;
import dev.exegete.format.OutputFile;
import dev.exegete.input.SnippetFile;
import dev.exegete.input.UserSnippet;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.target.InstructionTemplate;
import dev.exegete.target.Syntax;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** llvm-exegesis's three measuring modes. */
final class MeasuringModes {
    /** Records are written after each so many, in order. */
    private static final int TEMPLATES_AT_ONCE = 80;

    private final Console console;
    private final ExegesisFlags flags;
    private final Llvm llvm;
    private final Syntax syntax;
    private final OpcodeCatalog catalog;
    private final ExegesisBenchmarker run;

    MeasuringModes(
            Console console,
            ExegesisFlags flags,
            Llvm llvm,
            Syntax syntax,
            OpcodeCatalog catalog,
            ExegesisBenchmarker run) {
        this.console = console;
        this.flags = flags;
        this.llvm = llvm;
        this.syntax = syntax;
        this.catalog = catalog;
        this.run = run;
    }

    /** The input is read and checked before the output is opened, so a mistake costs no earlier results. */
    void measureInto(String file) {
        String object = Objects.requireNonNullElse(flags.objectFile, "");
        OutputFile.keepApart(List.of(flags.snippetsFile), List.of(file, object));
        OutputFile.spare(List.of(file), Measurements.RUN);
        OutputFile.spare(List.of(object), Measurements.values());
        Consumer<ExegesisOutput> work = flags.snippetsFile.isEmpty() ? opcodes(templates()) : snippets(sources());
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

    private List<InstructionTemplate> templates() {
        OpcodePlan plan = catalog.plan(chosen());
        plan.skipped().forEach(skip -> skip(skip.opcode(), skip.notes().getFirst()));

        List<InstructionTemplate> templates = new ArrayList<>();
        for (RunnableOpcode subject : plan.subjects()) {
            List<InstructionTemplate> kept = subject.templates().stream()
                    .filter(template -> !setsVectorType(template)
                            || flags.configFilter.matcher(template.variant()).find())
                    .limit(flags.maxConfigs)
                    .toList();
            if (kept.isEmpty()) {
                skip(subject.name(), "no config matches --riscv-filter-config");
            } else if (flags.needsClass && catalog.classes(kept).getFirst().isEmpty()) {
                skip(subject.name(), "ignoring instruction without sched class");
            } else {
                templates.addAll(kept);
            }
        }
        return templates;
    }

    private Consumer<ExegesisOutput> opcodes(List<InstructionTemplate> templates) {
        return output -> {
            long start = System.nanoTime();
            for (int from = 0; from < templates.size() && output.isWanted(); from += TEMPLATES_AT_ONCE) {
                int to = Math.min(from + TEMPLATES_AT_ONCE, templates.size());
                Iterator<Optional<ExegesisBenchmarker.Answer>> answers =
                        run.opcodes(templates.subList(from, to)).iterator();
                for (InstructionTemplate template : templates.subList(from, to)) {
                    answers.next()
                            .ifPresentOrElse(
                                    output::add,
                                    () -> skip(
                                            template.opcode().name(),
                                            "No strategy found to make the execution serial"));
                }
                if (flags.progress) {
                    Duration left = Duration.ofNanos((System.nanoTime() - start) / to * (templates.size() - to));
                    console.err()
                            .printf(
                                    Locale.ROOT,
                                    "Processing... %d%%, ETA %02d:%02d%n",
                                    100 * to / templates.size(),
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
