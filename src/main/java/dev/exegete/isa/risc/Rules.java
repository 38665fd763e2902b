package dev.exegete.isa.risc;

import dev.exegete.isa.Skip;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Exceptions for families of opcodes, which are picked by a pattern over LLVM's names. The first that matches stands. */
public final class Rules {
    private final Set<String> features;
    private final List<Map.Entry<Pattern, Skip>> skips = new ArrayList<>();
    private final List<Map.Entry<Pattern, List<Integer>>> immediates = new ArrayList<>();

    public Rules(Set<String> features) {
        this.features = features;
    }

    public Rules skip(Reason reason, String detail, String names) {
        skips.add(Map.entry(Pattern.compile(names), new Skip(reason, detail)));
        return this;
    }

    public Rules privileged(String names) {
        return skip(Reason.PRIVILEGED, "only the kernel may run it, or has to switch it on", names);
    }

    public Rules traps(String names) {
        return skip(Reason.UNSAFE, "it traps or waits", names);
    }

    /** For extensions that LLVM's disassembler does not check. */
    public Rules needs(String feature, String names) {
        return features.contains(feature) ? this : skip(Reason.CPU_LACKS, "this CPU lacks " + feature, names);
    }

    /** The immediates in order, where those that a search finds would be unsafe or untypical. */
    public Rules immediates(String names, Integer... values) {
        immediates.add(Map.entry(Pattern.compile(names), List.of(values)));
        return this;
    }

    Optional<Skip> skip(Opcode opcode) {
        return first(skips, opcode);
    }

    Optional<List<Integer>> immediates(Opcode opcode) {
        return first(immediates, opcode);
    }

    private static <T> Optional<T> first(List<Map.Entry<Pattern, T>> rules, Opcode opcode) {
        return rules.stream()
                .filter(rule -> rule.getKey().matcher(opcode.name()).matches())
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
