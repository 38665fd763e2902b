package dev.exegete.binary;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** With {@code --symbolize-operands}, llvm-objdump shows a label where a branch has an address. Its labels count anew in each function. */
final class SymbolizedLabels {
    private static final Pattern LABEL = Pattern.compile("\\s*(<L\\d+>):\\s*");
    private static final Pattern USE = Pattern.compile("(?<=[\\s,])<L\\d+>(?!:)");
    private static final Pattern ADDRESS = Pattern.compile("\\s*(\\p{XDigit}{1,16}):\\s");

    private SymbolizedLabels() {}

    /** The same lines, with the address in place of each use of such a label. */
    static List<String> resolved(List<String> lines, Predicate<String> headsFunction) {
        if (lines.stream().noneMatch(line -> line.contains("<L"))) {
            return lines;
        }
        List<String> resolved = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= lines.size(); end++) {
            if (end == lines.size() || headsFunction.test(lines.get(end))) {
                resolved.addAll(inFunction(lines.subList(start, end)));
                start = end;
            }
        }
        return resolved;
    }

    private static List<String> inFunction(List<String> lines) {
        Map<String, String> targets = new HashMap<>();
        List<String> waiting = new ArrayList<>();
        for (String line : lines) {
            Matcher label = LABEL.matcher(line);
            Matcher address = ADDRESS.matcher(line);
            if (label.matches()) {
                waiting.add(label.group(1));
            } else if (!waiting.isEmpty() && address.lookingAt()) {
                waiting.forEach(name -> targets.put(name, "0x" + address.group(1) + " <>"));
                waiting.clear();
            }
        }
        return targets.isEmpty()
                ? lines
                : lines.stream()
                        .map(line ->
                                USE.matcher(line).replaceAll(use -> targets.getOrDefault(use.group(), use.group())))
                        .toList();
    }
}
