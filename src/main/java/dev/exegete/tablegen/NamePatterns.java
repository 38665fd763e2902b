package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Spells a set of opcode names as a few regular expressions that match those names and no other. */
final class NamePatterns {
    /** A name is a mnemonic, perhaps a width, and the kinds of its operands. Any split is right; this one is short. */
    private static final Pattern PARTS = Pattern.compile("(.+?)((?:Z128|Z256|Z|Y|8|16|32|64)?)((?:[a-z].*)?)");

    private static final int LONGEST = 108;

    private NamePatterns() {}

    /** Each is anchored at its end; TableGen anchors the start. */
    static List<String> of(Collection<String> names) {
        Map<String, Map<String, Set<String>>> tree = new TreeMap<>();
        for (String name : names) {
            Matcher parts = PARTS.matcher(name);
            if (parts.matches()) {
                tree.computeIfAbsent(parts.group(1), _ -> new TreeMap<>())
                        .computeIfAbsent(parts.group(2), _ -> new TreeSet<>())
                        .add(parts.group(3));
            }
        }
        Map<String, List<String>> byEnding = new LinkedHashMap<>();
        tree.forEach((mnemonic, widths) -> {
            Map<Set<String>, List<String>> byKinds = new LinkedHashMap<>();
            widths.forEach((width, kinds) ->
                    byKinds.computeIfAbsent(kinds, _ -> new ArrayList<>()).add(width));
            byKinds.forEach((kinds, alike) -> fitting(List.copyOf(kinds), LONGEST / 2)
                    .forEach(ending -> byEnding.computeIfAbsent(anyOf(alike) + ending + "$", _ -> new ArrayList<>())
                            .add(mnemonic)));
        });
        return byEnding.entrySet().stream()
                .flatMap(
                        each -> fitting(each.getValue(), LONGEST - each.getKey().length())
                                .map(start -> start + each.getKey()))
                .sorted()
                .toList();
    }

    /** Expressions for some sorted words, each within a length unless it is for one word. */
    private static Stream<String> fitting(List<String> words, int length) {
        List<String> expressions = new ArrayList<>();
        int from = 0;
        for (int until = 1; until <= words.size(); until++) {
            if (until == words.size() || anyOf(words.subList(from, until + 1)).length() > length) {
                expressions.add(anyOf(words.subList(from, until)));
                from = until;
            }
        }
        return expressions.stream();
    }

    /** Words that start alike share their start, where that is shorter. */
    private static String anyOf(List<String> words) {
        if (words.size() == 1) {
            return words.getFirst();
        }
        String start = StringUtils.getCommonPrefix(words.toArray(String[]::new));
        List<String> rests = words.stream()
                .map(word -> word.substring(start.length()))
                .filter(rest -> !rest.isEmpty())
                .toList();
        String choices = rests.stream()
                .collect(Collectors.groupingBy(rest -> rest.charAt(0), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(alike -> Stream.of(String.join("|", alike), anyOf(alike))
                        .min(Comparator.comparingInt(String::length))
                        .orElseThrow())
                .collect(Collectors.joining("|"));
        String group = choices.length() == 1 ? choices : "(" + choices + ")";
        return start + group + (rests.size() < words.size() ? "?" : "");
    }
}
