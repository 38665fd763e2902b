package dev.exegete.binary;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What .NET's JIT compiler prints for {@code DOTNET_JitDisasm}, also as Compiler Explorer shows it. */
final class DotNetListing implements TextReader {
    private static final Pattern HEADING = Pattern.compile(
            "\\s*(?:; Assembly listing for method (.+?)|([^\\s;][^;]*:[^;]*\\([^;]*?))(?: \\(([A-Z][\\w -]*)[^()]*\\))?:?\\s*");
    private static final Pattern GROUP = Pattern.compile("\\bG_M\\d+_(IG\\d+)");
    private static final Pattern LABEL = Pattern.compile("\\s*G_M\\d+_IG\\d+:.*");
    private static final Pattern DATA = Pattern.compile("\\s*(?:(RWD\\d+)\\s+)?d([bwdq])\\s+(.*)");
    private static final Pattern CONSTANT = Pattern.compile("(reloc )?@(RWD\\d+)");
    private static final Pattern STATIC = Pattern.compile("\\(reloc(?: 0x(\\p{XDigit}+))?\\)");
    private static final Pattern CALLEE = Pattern.compile("^(\\S+ )(\\[?)(?:CORINFO_|[\\w.<][^ ]*:[^ ]*\\().*");
    private static final Pattern BYTES = Pattern.compile("^(?:[0-9A-F]{2}){1,16}\\s+(?=[a-z])");

    /** What a listing that is meant for diff has in place of every address. */
    private static final String HIDDEN = "D1FFAB1E";

    @Override
    public boolean recognises(List<String> lines) {
        return lines.stream().anyMatch(line -> LABEL.matcher(line).matches());
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        Map<String, Long> versions = lines.stream()
                .flatMap(line -> heading(line).stream())
                .collect(Collectors.groupingBy(DotNetListing::method, Collectors.counting()));
        List<AssemblyText.Statement> statements = new ArrayList<>();
        int method = 0;
        boolean within = false;
        for (String line : lines) {
            Optional<MatchResult> heading = heading(line);
            String code = line.replaceFirst("(;|//).*", "").strip();
            Matcher data = DATA.matcher(code);
            String prefix = ".Lm" + method + "_";
            if (heading.isPresent()) {
                method++;
                String name = method(heading.get());
                String tier = heading.get().group(3);
                boolean several = versions.getOrDefault(name, 0L) > 1 && tier != null;
                String start = AssemblyText.function(several ? name + " (" + tier + ")" : name, method);
                statements.add(AssemblyText.Statement.of(AssemblyText.section(method) + start, ""));
            } else if (LABEL.matcher(code).matches()) {
                within = true;
                statements.add(AssemblyText.Statement.of(
                        GROUP.matcher(code).replaceAll(prefix + "$1").replaceFirst(":.*", ":"), ""));
            } else if (data.matches()) {
                statements.add(AssemblyText.Statement.of(data(data, prefix), ""));
            } else {
                // What the program itself prints stands between the methods.
                within &= !line.contains("; Total bytes of code");
                statements.add(
                        within ? instruction(code, prefix, statements.size(), target) : AssemblyText.Statement.EMPTY);
            }
        }
        return statements;
    }

    private static Optional<MatchResult> heading(String line) {
        Matcher heading = HEADING.matcher(line);
        return heading.matches()
                        && (heading.group(1) != null
                                || (line.strip().endsWith(":")
                                        && !LABEL.matcher(line).matches()))
                ? Optional.of(heading.toMatchResult())
                : Optional.empty();
    }

    private static String method(MatchResult heading) {
        return Objects.requireNonNullElse(heading.group(1), heading.group(2));
    }

    /** A constant's name has its offset, which says how it is aligned. */
    private static String data(Matcher data, String prefix) {
        String label = "";
        if (data.group(1) != null) {
            int alignment = new BigInteger(data.group(1).substring(3)).setBit(6).getLowestSetBit();
            label = ".p2align " + alignment + "; " + prefix + data.group(1) + ": ";
        }
        String values = GROUP.matcher(data.group(3)).replaceAll("0").replaceAll("\\b(\\p{XDigit}+)h\\b", "0x$1");
        return AssemblyText.constant(label + MsvcListing.directive(data.group(2)) + " " + values);
    }

    private static AssemblyText.Statement instruction(String code, String prefix, int line, CodeFile.Candidate target) {
        String text = BYTES.matcher(code).replaceFirst("").replaceAll("\\s+", " ");
        String base = target.llvm().tables().architecture().equals("x86_64") ? "rip+" : "";
        boolean hidden = text.contains("(reloc)") || text.contains(HIDDEN);
        text = GROUP.matcher(text).replaceAll(prefix + "$1");
        text = CONSTANT.matcher(text).replaceAll(base + prefix + "$2");
        text = STATIC.matcher(text)
                .replaceAll(found -> base + (found.group(1) == null ? "unnamed." + line : "static." + found.group(1)));
        text = CALLEE.matcher(text)
                .replaceFirst(found -> found.group(2).isEmpty() ? "$1elsewhere" : "$1[" + base + "elsewhere]");
        return new AssemblyText.Statement(
                "",
                target.syntax().fromMicrosoft(text),
                0,
                hidden ? FunctionCode.Omission.DATA : FunctionCode.Omission.NONE);
    }
}
