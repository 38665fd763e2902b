package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.llvm.Opcode;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.tablegen.OperandChecks;
import dev.exegete.tablegen.Records;
import dev.exegete.tablegen.WriteResources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Writes a hunk as TableGen, and says where it goes. */
record HunkText(PatchedModel stock, Map<String, Compared> opcodes) {
    private static final int OPCODES_NAMED = 8;

    /** After the CPU, which keeps new names apart from the model's own, whose prefix is shorter. */
    private String prefix() {
        return camel(stock.base().llvm().cpu());
    }

    private static String camel(String words) {
        return Stream.of(words.replaceAll("\\*(\\d)", " times $1").split("[^A-Za-z0-9]+"))
                .map(StringUtils::capitalize)
                .collect(Collectors.joining());
    }

    String of(Hunk hunk, String title) {
        OpcodeReport example = hunk.mended().getFirst();
        StringBuilder text = new StringBuilder(Records.paragraph(title + "."))
                .append(Records.comment("Measured by: " + example.command()));
        example.doubts().forEach(doubt -> text.append(Records.paragraph("Note on " + doubt)));
        text.append(units(stock.with(Hunk.edits(hunk.needs())), hunk.proposal().edits()));
        for (Edit edit : hunk.proposal().edits()) {
            text.append(
                    switch (edit) {
                        case Edit.Units _ -> "";
                        case Edit.Setting(String field, int value) ->
                            Records.comment("In the SchedMachineModel:", "  let " + field + " = " + value + ";");
                        case Edit.WriteRes(String write, Draft _, Draft after) ->
                            remarks(after)
                                    + Records.writeRes(
                                            write,
                                            after.latencies().write(0),
                                            after.resources().uops(),
                                            after.resources().uses());
                        case Edit.InstRw override -> instRw(override);
                    });
        }
        return text.toString();
    }

    private static String remarks(Draft draft) {
        return draft.resources().remarks().stream().map(Records::paragraph).collect(Collectors.joining());
    }

    /** Every resource that is new or has changed, with its members before it. */
    private static String units(PatchedModel before, List<Edit> edits) {
        StringBuilder text = new StringBuilder();
        List<Resource> old = before.resources().all();
        Resources after = before.with(edits).resources();
        after.all().stream()
                .filter(each -> !old.contains(each))
                .sorted(Comparator.comparing(each -> !each.members().isEmpty()))
                .forEach(each -> text.append(Records.def(
                        each.name(),
                        each.members().isEmpty()
                                ? "ProcResource<" + each.units() + ">;"
                                : "ProcResGroup<" + after.listed(each) + ">;")));
        return text.toString();
    }

    private String instRw(Edit.InstRw override) {
        Compared first = requireNonNull(opcodes.get(override.opcodes().getFirst()));
        List<Edit.Case> cases = override.cases();
        StringBuilder text = new StringBuilder();
        cases.stream().map(each -> remarks(each.draft())).distinct().forEach(text::append);
        for (Edit.Case each : cases.subList(0, cases.size() - 1)) {
            text.append(Records.wrapped(Records.def(
                    predicate(first, each), "MCSchedPredicate<" + OperandChecks.all(each.conditions()) + ">;")));
        }
        List<String> operands = new ArrayList<>();
        int writes = cases.stream()
                .mapToInt(each -> each.draft().latencies().writes().size())
                .max()
                .orElseThrow();
        for (int write = 0; write < writes; write++) {
            int at = write;
            String name = prefix() + "Write" + first.name() + (write == 0 ? "" : "_" + output(first, write));
            operands.add(
                    operand(text, name, "SchedWriteVariant", first, cases, draft -> Optional.of(write(draft, at))));
        }
        int reads = cases.stream()
                        .flatMap(each -> each.draft().latencies().advances().keySet().stream())
                        .reduce(-1, Math::max)
                + 1;
        for (int read = 0; override.reads().isEmpty() && read < reads; read++) {
            int at = read;
            String name = prefix() + "Read" + first.name() + "_" + input(first, read);
            operands.add(operand(
                    text,
                    name,
                    "SchedReadVariant",
                    first,
                    cases,
                    draft -> Optional.ofNullable(draft.latencies().advances().get(at))
                            .map(Records::readAdvance)));
        }
        override.reads().ifPresent(operands::addAll);
        return text + Records.instRW(operands, override.opcodes(), false);
    }

    private String predicate(Compared opcode, Edit.Case shape) {
        return prefix() + opcode.name() + "Is" + camel(shape.shape());
    }

    /** The first write has the resources and the uops. */
    private static String write(Draft draft, int write) {
        WriteResources used = write == 0 ? draft.resources() : new WriteResources(0, List.of(), List.of());
        return Records.schedWriteRes(draft.latencies().write(write), used.uops(), used.uses());
    }

    /** Defines one operand of an InstRW, as a variant if the cases differ in it, and gives its name. A read without a body is the default. */
    private String operand(
            StringBuilder text,
            String name,
            String variant,
            Compared opcode,
            List<Edit.Case> cases,
            Function<Draft, Optional<String>> body) {
        boolean same =
                cases.stream().map(each -> body.apply(each.draft())).distinct().count() == 1;
        Map<String, String> defined = new HashMap<>();
        List<String> choices = new ArrayList<>();
        for (Edit.Case each : cases.reversed()) {
            String suffix = each.shape().isEmpty() ? "Usual" : camel(each.shape());
            String own = body.apply(each.draft())
                    .map(record -> defined.computeIfAbsent(record, _ -> {
                        String fresh = same ? name : name + "_" + suffix;
                        text.append(Records.def(fresh, record));
                        return fresh;
                    }))
                    .orElse("ReadDefault");
            if (same) {
                return own;
            }
            choices.addFirst("  SchedVar<" + (each.shape().isEmpty() ? "NoSchedPred" : predicate(opcode, each)) + ", ["
                    + own + "]>");
        }
        text.append(Records.def(name, variant + "<[\n" + String.join(",\n", choices) + "\n]>;"));
        return name;
    }

    private static String output(Compared opcode, int write) {
        Opcode row = opcode.example().opcode();
        int implicit = write - row.outputs();
        return implicit >= 0 && implicit < row.implicitWrites().size()
                ? row.implicitWrites().get(implicit).name()
                : "Dst" + (write + 1);
    }

    /** As the paths that start at it call it. Two reads may have one such name, so all but the first of them are numbered. */
    private static String input(Compared opcode, int read) {
        Map<String, Integer> named = new LinkedHashMap<>();
        for (Comparison each : opcode.reports().getFirst().comparisons()) {
            if (each.path() instanceof Comparison.Between(Integer from, int _) && from != null) {
                named.putIfAbsent(
                        camel(StringUtils.substringBefore(each.subject().name(), "->")), from);
            }
        }
        return named.entrySet().stream()
                .filter(each -> each.getValue() == read)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("Use" + read);
    }

    String place(Hunk hunk) {
        Set<String> sentences = new LinkedHashSet<>();
        Set<String> listed = new LinkedHashSet<>();
        for (Edit edit : hunk.proposal().edits()) {
            switch (edit) {
                case Edit.Units _ ->
                    sentences.add(
                            "Each resource takes the place of the one of its name, and keeps that one's BufferSize and Super.");
                case Edit.Setting(String field, int _) -> sentences.add(field + " is set in the SchedMachineModel.");
                case Edit.WriteRes(String write, Draft _, Draft _) -> {
                    sentences.add("The WriteRes takes the place of what the model has for " + write
                            + ", which a defm may define.");
                    hunk.mended().stream()
                            .map(each ->
                                    requireNonNull(opcodes.get(each.opcode())).example())
                            .filter(each -> !each.resolution().variant()
                                    && stock.lists().mayBeOverridden(each))
                            .forEach(each -> listed.add(each.opcode().name()));
                }
                case Edit.InstRw override -> {
                    sentences.add("The InstRW and its records go in the model's \"let SchedModel\" block.");
                    override.opcodes().stream()
                            .filter(name -> stock.lists()
                                    .mayBeOverridden(
                                            requireNonNull(opcodes.get(name)).example()))
                            .forEach(listed::add);
                }
            }
        }
        if (!listed.isEmpty()) {
            String names = listed.size() > OPCODES_NAMED ? "the opcodes that it mends" : String.join(", ", listed);
            sentences.add("Take " + names + " out of any InstRW that this model has for "
                    + (listed.size() > 1 ? "them." : "it."));
        }
        return String.join(" ", sentences);
    }
}
