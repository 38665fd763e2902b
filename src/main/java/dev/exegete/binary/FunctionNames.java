package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.llvm.Llvm;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.apache.commons.io.FilenameUtils;

/** Finds the functions that a user names. */
public final class FunctionNames {
    private static final int NAMES_AT_ONCE = 20_000;

    private FunctionNames() {}

    /** For each name or glob, the symbols that it stands for. */
    public static Map<String, Set<String>> choose(Collection<CodeFile> files, List<String> patterns, Llvm llvm) {
        if (patterns.isEmpty()) {
            return Map.of();
        }
        List<String> names = files.stream()
                .flatMap(CodeFile::functions)
                .map(FunctionCode::name)
                .distinct()
                .toList();
        Iterator<String> demangled = names.stream()
                .gather(Gatherers.windowFixed(NAMES_AT_ONCE))
                .flatMap(some -> llvm.binaries().demangled(some).stream())
                .iterator();
        Map<String, List<String>> spellings = new LinkedHashMap<>();
        names.forEach(name -> spellings.put(name, spellings(name, demangled.next())));
        Map<String, Set<String>> chosen = new LinkedHashMap<>();
        for (String pattern : patterns) {
            Set<String> matching = spellings.entrySet().stream()
                    .filter(each ->
                            each.getValue().stream().anyMatch(name -> FilenameUtils.wildcardMatch(name, pattern)))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            if (matching.isEmpty()) {
                List<String> all =
                        spellings.values().stream().flatMap(List::stream).toList();
                throw new BadInputException("no function is called '" + pattern + "'" + Causes.nearest(pattern, all));
            }
            chosen.put(pattern, matching);
        }
        return chosen;
    }

    /** A demangled name may be given without its arguments, or its scope; a clone goes by the name of its original. */
    private static List<String> spellings(String symbol, String demangled) {
        String whole = demangled.replaceFirst("::h\\p{XDigit}{16}$", "");
        String bare = whole.replaceFirst("(?<=.)\\(.*", "");
        String plain = bare.replaceFirst("(?<=.)<.*>$", "").replaceFirst("^.* (?=[\\w:]+$)", "");
        String original = symbol.replaceFirst("(?<=.)\\.(constprop|isra|part|llvm)\\b.*", "");
        return List.of(symbol, whole, bare, plain, plain.replaceFirst(".*::", ""), original);
    }
}
