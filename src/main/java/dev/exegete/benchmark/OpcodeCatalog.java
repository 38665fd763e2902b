package dev.exegete.benchmark;

import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Skip;
import dev.exegete.isa.Target;
import dev.exegete.isa.Templates;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.scheduling.SchedClass;
import dev.exegete.snippet.ParallelSnippetGenerator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The opcodes that one LLVM knows, and how one target runs each. */
public record OpcodeCatalog(Llvm llvm, Target target) {
    private static final int OPCODES_PER_REQUEST = 1000;

    /** LLVM's name for each opcode, by its number. */
    public List<String> names() {
        return llvm.tables().opcodeNames();
    }

    /** The opcodes whose names match; there is at least one. */
    public List<Integer> glob(String glob) {
        return new Selectors(llvm, target).glob(glob);
    }

    public OpcodePlan plan(List<Integer> opcodes) {
        return plan(new Selectors.Choice(opcodes, null, null));
    }

    /** One instruction with its own immediates and prefixes, if it can be run. */
    public Optional<RunnableOpcode> runnable(Inst inst) {
        return plan(new Selectors.Choice(List.of(inst.opcode()), llvm.spell(inst), inst)).subjects().stream()
                .findFirst();
    }

    /** Those of the names that this LLVM has and this CPU can run. */
    public List<RunnableOpcode> named(Set<String> wanted) {
        List<String> names = names();
        return plan(IntStream.range(0, names.size())
                        .filter(id -> wanted.contains(names.get(id)))
                        .boxed()
                        .toList())
                .subjects();
    }

    /** What users' selectors choose, with each opcode once. */
    public Selection select(List<String> selectors) {
        Selectors resolver = new Selectors(llvm, target);
        List<RunnableOpcode> subjects = new ArrayList<>();
        List<OpcodeResult> skipped = new ArrayList<>();
        Map<String, List<String>> keys = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        for (String selector : selectors) {
            List<String> answers = new ArrayList<>();
            for (Selectors.Choice choice : resolver.choose(selector)) {
                Function<Integer, String> key = id -> OpcodeResult.key(names().get(id), choice.line());
                choice.opcodes().stream().map(key).forEach(answers::add);
                List<Integer> fresh = choice.opcodes().stream()
                        .filter(id -> seen.add(key.apply(id)))
                        .toList();
                OpcodePlan plan = plan(new Selectors.Choice(fresh, choice.line(), choice.example()));
                subjects.addAll(plan.subjects());
                skipped.addAll(plan.skipped());
            }
            keys.put(selector, answers);
        }
        return new Selection(new OpcodePlan(subjects, skipped), keys);
    }

    /** The model's class for each template's first copy, in order. */
    public List<Optional<SchedClass>> classes(List<InstructionTemplate> templates) {
        ParallelSnippetGenerator copies = new ParallelSnippetGenerator(target.helpers(), 0);
        return llvm.schedule(templates.stream().map(copies::example).toList());
    }

    private synchronized OpcodePlan plan(Selectors.Choice choice) {
        List<RunnableOpcode> subjects = new ArrayList<>();
        List<OpcodeResult> skipped = new ArrayList<>();
        String selector = choice.line();
        List<Integer> ids = choice.opcodes();
        for (int from = 0; from < ids.size(); from += OPCODES_PER_REQUEST) {
            List<Opcode> opcodes = llvm.describe(ids.subList(from, Math.min(from + OPCODES_PER_REQUEST, ids.size())));
            List<Templates.Answer> answers = target.templates()
                    .describe(opcodes.stream()
                            .map(opcode -> new Templates.Request(opcode, choice.example()))
                            .toList());
            for (int i = 0; i < opcodes.size(); i++) {
                switch (answers.get(i)) {
                    case Templates.Variants variants ->
                        subjects.add(new RunnableOpcode(variants.templates(), selector));
                    case Skip skip ->
                        skipped.add(
                                OpcodeResult.skipped(opcodes.get(i).name(), selector, skip.reason(), skip.detail()));
                }
            }
        }
        return new OpcodePlan(subjects, skipped);
    }
}
