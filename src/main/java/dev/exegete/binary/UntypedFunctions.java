package dev.exegete.binary;

import dev.exegete.isa.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the labels of assembly that begin a function without a {@code .type} to say so. Such a label is global, or nothing falls
 * into it and no conditional branch leads to it; and no branch within a function passes over it.
 */
final class UntypedFunctions {
    private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|[\\w.][\\w.$]*+");
    private static final Pattern NUMBERED = Pattern.compile("(\\d++)([bf])");

    /** The compilers' own labels. Those of Mach-O have no dot. */
    private static final Pattern LOCAL = Pattern.compile(
            "[.$\\d].*|L(BB|loh|tmp|CPI|JTI|func_\\w+|F[BE]|CFI|VL|[BE]B|EH[BE]|C)?\\d[\\d_]*|l(tmp\\d|_).*");

    private static final Pattern DECLARATION = Pattern.compile("\\.(?:(type)|globa?l|weak)\\s+(\"[^\"]*\"|[^\\s,]+).*");

    /** A branch at one statement to a label at another. */
    private record Jump(int from, int to, boolean conditional) {}

    private UntypedFunctions() {}

    /** {@code code} has those of {@code all} statements that are in sections of code. */
    static Set<String> in(List<GnuAssembly.Piece> code, List<GnuAssembly.Piece> all, Syntax syntax) {
        Set<String> typed = new HashSet<>();
        Set<String> global = new HashSet<>();
        for (GnuAssembly.Piece piece : all) {
            Matcher declared = DECLARATION.matcher(piece.text());
            if (declared.matches()) {
                (declared.group(1) == null ? global : typed).add(declared.group(2));
            }
        }
        Map<String, NavigableSet<Integer>> places = new HashMap<>();
        for (int at = 0; at < code.size(); at++) {
            for (String label : code.get(at).labels()) {
                places.computeIfAbsent(label, _ -> new TreeSet<>()).add(at);
            }
        }
        List<Jump> jumps = jumps(code, places, syntax);
        Set<Integer> continued =
                jumps.stream().filter(Jump::conditional).map(Jump::to).collect(Collectors.toSet());
        Set<Integer> reached = jumps.stream().map(Jump::to).collect(Collectors.toSet());
        NavigableMap<Integer, String> starts = new TreeMap<>();
        Set<Integer> sure = new HashSet<>();
        Syntax.Flow last = Syntax.Flow.AWAY;
        for (int at = 0; at < code.size(); at++) {
            for (String label : code.get(at).labels()) {
                // A call that ends a function does not return.
                boolean apart = last == Syntax.Flow.AWAY
                        ? !continued.contains(at)
                        : last == Syntax.Flow.CALL && !reached.contains(at);
                if (typed.contains(label)) {
                    sure.add(at);
                    last = Syntax.Flow.NEXT;
                } else if (global.contains(label)
                        || (apart && !LOCAL.matcher(label).matches())) {
                    starts.putIfAbsent(at, label);
                    last = Syntax.Flow.NEXT;
                }
            }
            if (code.get(at).isInstruction()
                    && syntax.filler().filter(code.get(at).text()::startsWith).isEmpty()) {
                last = syntax.flow(code.get(at).text());
            }
        }
        boolean changed = true;
        while (changed) {
            int count = starts.size();
            jumps.stream()
                    .filter(jump -> !starts.containsKey(jump.to()) && !sure.contains(jump.to()))
                    .forEach(jump -> starts.subMap(
                                    Math.min(jump.from(), jump.to()), false, Math.max(jump.from(), jump.to()), true)
                            .clear());
            changed = starts.size() < count;
        }
        return Set.copyOf(starts.values());
    }

    private static List<Jump> jumps(
            List<GnuAssembly.Piece> code, Map<String, NavigableSet<Integer>> places, Syntax syntax) {
        List<Jump> jumps = new ArrayList<>();
        for (int at = 0; at < code.size(); at++) {
            Syntax.Flow flow = syntax.flow(code.get(at).text());
            if (flow != Syntax.Flow.AWAY && flow != Syntax.Flow.CONDITIONAL) {
                continue;
            }
            String operand = WORD.matcher(code.get(at).text())
                    .results()
                    .skip(1)
                    .reduce((_, later) -> later)
                    .map(MatchResult::group)
                    .orElse("");
            Matcher numbered = NUMBERED.matcher(operand);
            boolean forward = numbered.matches() && numbered.group(2).equals("f");
            NavigableSet<Integer> defined = places.get(numbered.matches() ? numbered.group(1) : operand);
            if (defined != null) {
                Integer to = forward ? defined.higher(at) : defined.floor(at);
                jumps.add(
                        new Jump(at, Objects.requireNonNullElse(to, defined.first()), flow == Syntax.Flow.CONDITIONAL));
            }
        }
        return jumps;
    }
}
