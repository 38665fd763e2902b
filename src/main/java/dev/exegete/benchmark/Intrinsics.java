package dev.exegete.benchmark;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.isa.Syntax;
import dev.exegete.run.CCompiler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks the machine's C compiler what an intrinsic becomes. Nothing that it compiles is run. */
final class Intrinsics {
    static final Pattern NAME = Pattern.compile("_+[a-z]\\w*");

    private static final Pattern DECLARATION = Pattern.compile("\\b(_\\w+)\\s*\\(([^(){};]*)\\)\\s*\\{");

    private Intrinsics() {}

    /** Its instructions, a line each, for an immediate of 1, 4 or 0, whichever it takes first. */
    static List<String> lines(String name, Syntax.Intrinsics target) {
        String include = "#include <" + target.header() + ">\n";
        Map<String, List<String>> declared = new HashMap<>();
        DECLARATION
                .matcher(CCompiler.output(include, "-E")
                        .orElseThrow(() -> new EnvironmentException(
                                "the C compiler has no x86intrin.h, so intrinsics cannot be looked up")))
                .results()
                .forEach(found -> declared.putIfAbsent(
                        found.group(1),
                        Stream.of(found.group(2).split(","))
                                .map(String::strip)
                                .filter(each -> !each.matches("|void"))
                                .toList()));
        List<String> parameters = declared.get(name);
        if (parameters == null) {
            throw new BadInputException(
                    "the C compiler declares no intrinsic '" + name + "'" + Causes.nearest(name, declared.keySet()));
        }
        for (String immediate : List.of("", "1", "4", "0")) {
            // Variables are tried first, so that only what must be a constant becomes one.
            Function<String, String> argument = parameter ->
                    !immediate.isEmpty() && parameter.matches("(const |unsigned |enum )*(int|_MM_\\w+)( const)? \\w+")
                            ? immediate
                            : parameter.replaceFirst("(?s).*\\W", "");
            String call = name + parameters.stream().map(argument).collect(Collectors.joining(", ", "(", ")"));
            String signature = parameters.stream().collect(Collectors.joining(", ", "(", ")"));
            String zeros = parameters.stream()
                    .map(parameter -> "*(" + parameter.replaceFirst("\\w+$", "") + "*) 0")
                    .collect(Collectors.joining(", ", "(", ")"));
            Optional<String> assembly = parameters.stream().anyMatch(parameter -> parameter.startsWith("const int"))
                            && immediate.isEmpty()
                    ? Optional.empty()
                    : CCompiler.output(
                            include + "__typeof__(" + name + zeros + ") f" + signature + " { return " + call + "; }\n",
                            "-S");
            if (assembly.isPresent()) {
                List<String> all = assembly.get()
                        .lines()
                        .filter(line -> line.matches("\t[a-z{].*"))
                        .map(line -> line.replaceFirst("#.*", "").strip().replace('\t', ' '))
                        .filter(line -> !target.aside().matcher(line).matches())
                        .toList();
                List<String> own = all.stream()
                        .filter(line -> !target.move().matcher(line).matches())
                        .toList();
                if (all.isEmpty()) {
                    throw new BadInputException("'" + name + "' becomes no instruction");
                }
                return own.isEmpty() ? all : own;
            }
        }
        throw new BadInputException(
                "the C compiler cannot compile '" + name + "' for this CPU, which may lack its extension");
    }
}
