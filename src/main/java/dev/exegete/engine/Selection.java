package dev.exegete.engine;

import static java.util.Objects.requireNonNull;

import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Status;
import dev.exegete.study.Subject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What some selectors chose, with each opcode once.
 *
 * @param keys for each selector, the keys of the results that answer it
 */
public record Selection(Plan plan, Map<String, List<String>> keys) {
    public static Selection of(Machine machine, List<String> selectors) {
        Selectors resolver = new Selectors(machine.llvm(), machine.target());
        List<String> names = machine.llvm().tables().opcodeNames();
        List<Subject> subjects = new ArrayList<>();
        List<OpcodeResult> skipped = new ArrayList<>();
        Map<String, List<String>> keys = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        for (String selector : selectors) {
            List<String> answers = new ArrayList<>();
            for (Selectors.Choice choice : resolver.choose(selector)) {
                Function<Integer, String> key = id -> OpcodeResult.key(names.get(id), choice.line());
                choice.opcodes().stream().map(key).forEach(answers::add);
                List<Integer> fresh = choice.opcodes().stream()
                        .filter(id -> seen.add(key.apply(id)))
                        .toList();
                Plan plan = Plan.of(machine, new Selectors.Choice(fresh, choice.line(), choice.example()));
                subjects.addAll(plan.subjects());
                skipped.addAll(plan.skipped());
            }
            keys.put(selector, answers);
        }
        return new Selection(new Plan(subjects, skipped), keys);
    }

    /** The results in the order that they were asked for. */
    public List<OpcodeResult> ordered(Map<String, OpcodeResult> found) {
        return keys.values().stream()
                .flatMap(List::stream)
                .distinct()
                .map(key -> requireNonNull(found.get(key)))
                .toList();
    }

    /** The selectors for which nothing at all could be measured. */
    public List<String> unanswered(Map<String, OpcodeResult> found) {
        return keys.entrySet().stream()
                .filter(entry -> !anySucceeded(entry.getValue(), found))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether a result is a skip that only came along with a glob or mnemonic that found something better. */
    public boolean isIncidentalSkip(OpcodeResult result, Map<String, OpcodeResult> found) {
        return result.status() == Status.SKIPPED
                && keys.values().stream()
                        .filter(chosen -> chosen.contains(result.key()))
                        .allMatch(chosen -> anySucceeded(chosen, found));
    }

    private static boolean anySucceeded(List<String> chosen, Map<String, OpcodeResult> found) {
        return chosen.stream()
                .anyMatch(key -> requireNonNull(found.get(key)).status().isSuccess());
    }
}
