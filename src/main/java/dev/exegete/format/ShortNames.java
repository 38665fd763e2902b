package dev.exegete.format;

import dev.exegete.measurement.LoopResult;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Shortens the demangled names of C++ and Rust. */
public final class ShortNames {
    private static final Pattern HASH = Pattern.compile("::h\\p{XDigit}{16}(?=$| \\(\\.)");
    private static final Pattern CLONE = Pattern.compile(" \\((\\.[\\w.$]+)\\)$");
    private static final Pattern RUST_ESCAPE = Pattern.compile("\\.\\.|(?:(?<=^|::)_)?\\$(\\w{1,5})\\$");
    private static final Map<String, String> RUST_ESCAPES =
            Map.of("LT", "<", "GT", ">", "LP", "(", "RP", ")", "RF", "&", "BP", "*", "C", ",", "SP", "@");

    /** An operator's name, whose brackets pair with none and whose blanks part nothing. */
    private static final Pattern OPERATOR =
            Pattern.compile("\\boperator(?:\\(\\)|<=>|<<(?!\\w)=?|<=?|>>=?|>=?|->\\*?| [\\w :*&]++)");

    /** Namespaces that source does not spell, and the arguments that containers have by default. */
    private static final Pattern NOISE =
            Pattern.compile("\\(anonymous namespace\\)::|\\[abi:\\w+]|(?<=::)__(?:cxx11|1)::"
                    + "|, \\w+::(?:__1::)?(?:allocator|char_traits|default_delete)<[^<>]*+>");

    /** Rust's {@code <Type as Trait>::method}. */
    private static final Pattern AS_TRAIT = Pattern.compile("^<(?:&(?:mut )?|dyn )?(.+?)(?: as .*)?>$");

    private ShortNames() {}

    /** LLVM leaves the escapes in a name of Rust's legacy mangling, as {@code $LT$} for a bracket. */
    public static String unescaped(String demangled) {
        if (!demangled.contains("::h") || !HASH.matcher(demangled).find()) {
            return demangled;
        }
        return RUST_ESCAPE.matcher(demangled).replaceAll(found -> Matcher.quoteReplacement(unescaped(found)));
    }

    private static String unescaped(MatchResult escape) {
        String code = escape.group(1);
        if (code == null) {
            return "::";
        }
        return code.matches("u\\p{XDigit}+")
                ? Character.toString(Integer.parseInt(code.substring(1), 16))
                : RUST_ESCAPES.getOrDefault(code, escape.group());
    }

    /** With its scope, and with no type, argument or hash. */
    public static String bare(String demangled) {
        return spellings(unescaped(demangled)).getFirst();
    }

    /** From the shortest to the whole: bare, with parameters, with template arguments, and with both. */
    public static List<String> spellings(String demangled) {
        String name = NOISE.matcher(HASH.matcher(demangled).replaceFirst("")).replaceAll("");
        Matcher clone = CLONE.matcher(name);
        String suffix = "";
        if (clone.find()) {
            suffix = clone.group(1).replaceFirst("\\.llvm\\.\\d+$", "");
            name = name.substring(0, clone.start());
        }
        int[] depths = depths(name);
        int parameters = parameters(name, depths);
        int start = parameters;
        while (start > 0 && (depths[start - 1] != 0 || name.charAt(start - 1) != ' ')) {
            start--;
        }
        String templated = name.substring(start, parameters);
        String bare = withoutArguments(templated);
        return List.of(
                bare + suffix,
                bare + withoutArguments(name.substring(parameters)) + suffix,
                templated + suffix,
                name.substring(start) + suffix,
                demangled);
    }

    /** For each symbol, the shortest name that no other of them has. Those without a demangled name are not among them. */
    static Map<String, String> of(List<LoopResult.Site> sites) {
        Map<String, List<String>> open = new HashMap<>();
        for (LoopResult.Site site : sites) {
            String demangled = site.demangled();
            if (demangled != null) {
                open.computeIfAbsent(site.function(), _ -> spellings(demangled));
            }
        }
        Set<String> taken = sites.stream().map(LoopResult.Site::function).collect(Collectors.toSet());
        Map<String, String> names = new HashMap<>();
        for (int length = 0; length < spellings("").size(); length++) {
            int level = length;
            Map<String, List<String>> alike = open.entrySet().stream()
                    .collect(Collectors.groupingBy(
                            each -> each.getValue().get(level),
                            Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
            alike.forEach((name, symbols) -> {
                if (symbols.size() == 1 && !name.isEmpty() && !taken.contains(name)) {
                    names.put(symbols.getFirst(), name);
                    open.remove(symbols.getFirst());
                }
            });
            taken.addAll(alike.keySet());
        }
        return names;
    }

    /** For each character, how many brackets are open around it, its own included. The name of an operator counts as -1. */
    private static int[] depths(String name) {
        int[] depths = new int[name.length()];
        if (name.contains("operator")) {
            OPERATOR.matcher(name).results().forEach(found -> Arrays.fill(depths, found.start(), found.end(), -1));
        }
        int depth = 0;
        for (int at = 0; at < depths.length; at++) {
            char letter = name.charAt(at);
            if (depths[at] < 0) {
                depths[at] = depth == 0 ? -1 : depth;
            } else if ("<([{".indexOf(letter) >= 0) {
                depths[at] = ++depth;
            } else if (">)]}".indexOf(letter) >= 0 && depth > 0 && !name.startsWith("->", at - 1)) {
                depths[at] = depth--;
            } else {
                depths[at] = depth;
            }
        }
        return depths;
    }

    private static boolean opens(String name, int[] depths, int at, char bracket) {
        return name.charAt(at) == bracket && depths[at] == 1;
    }

    /** Where the last list of parameters starts. Those before it are of the functions around a lambda. */
    private static int parameters(String name, int[] depths) {
        for (int at = name.length() - 1; at > 0; at--) {
            if (opens(name, depths, at, '(')) {
                return at;
            }
            if (depths[at] == 0 && name.charAt(at) == ':') {
                break;
            }
        }
        return name.length();
    }

    private static String withoutArguments(String name) {
        if (name.length() > 1 && name.startsWith("(") && name.indexOf('<') > 0) {
            return "(" + withoutArguments(name.substring(1));
        }
        int[] depths = depths(name);
        StringBuilder kept = new StringBuilder();
        int at = 0;
        while (at < name.length()) {
            if (!opens(name, depths, at, '<')) {
                kept.append(name.charAt(at++));
                continue;
            }
            int end = at + 1;
            while (end < name.length() && depths[end] > 0 && !opens(name, depths, end, '(')) {
                end++;
            }
            Matcher type = AS_TRAIT.matcher(name.substring(at, end));
            if (at == 0 && type.matches()) {
                kept.append(type.group(1).replaceFirst("<.*", ""));
            } else if (kept.lastIndexOf("::") == kept.length() - 2 && kept.length() > 1) {
                // Rust's f::<T>, and its slice::<impl [T]>::f.
                kept.setLength(kept.length() - 2);
            }
            at = end;
        }
        return kept.toString();
    }
}
