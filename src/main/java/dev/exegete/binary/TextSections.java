package dev.exegete.binary;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the directives with which assembly goes from one section to another. */
final class TextSections {
    private static final Pattern NAMED = Pattern.compile(
            "(?i)\\.(push)?section\\s+\"?((?:__[A-Z]+\\s*,\\s*)?[^\\s,\"]+)\"?\\s*(?:,\\s*(\\d+)\\b)?(?:,\\s*\"(\\w*)\")?.*");
    private static final Pattern PLAIN = Pattern.compile("(?i)\\.(text|data|bss)(?:\\s+(\\d+))?");

    /** Mach-O has a directive for each of these. */
    private static final Pattern CONSTANTS = Pattern.compile("\\.(const(_data)?|cstring|literal\\d+)");

    private static final Pattern UNNEEDED = Pattern.compile(
            "\\.(debug|note|gcc_except|eh_frame|comment|llvm|[xp]data|drectve).*|__(DWARF|LD|LLVM),.*|.*,__(eh_frame|gcc_except.*)");
    private static final Pattern CODE = Pattern.compile("\\.text.*|\\.init|\\.fini|__TEXT,__(text.*|StaticInit)");

    /** A section, and the one to which {@code .previous} goes back. */
    private record Pair(String current, String previous) {}

    /** The name under which each is assembled, which says whether it has code. */
    private final Map<String, String> names = new HashMap<>();

    private final Deque<Pair> pushed = new ArrayDeque<>();
    private Pair now = new Pair(".text", ".text");

    /** Whether it may hold code, or data that code reads. */
    boolean isNeeded() {
        return !UNNEEDED.matcher(now.current()).matches();
    }

    boolean isCode() {
        return now.current().startsWith(".text");
    }

    /** If a statement changes the section, it as LLVM takes it for ELF. Only a name and a kind are kept, since assemblers differ in the rest. */
    Optional<String> follow(String statement) {
        if (!statement.startsWith(".")) {
            return Optional.empty();
        }
        Matcher named = NAMED.matcher(statement);
        Matcher plain = PLAIN.matcher(statement);
        if (named.matches()) {
            if (named.group(1) != null) {
                pushed.push(now);
            }
            String flags =
                    statement.contains("pure_instructions") ? "x" : Objects.requireNonNullElse(named.group(4), "");
            String name = names.computeIfAbsent(named.group(2).replaceAll("\\s", ""), written -> name(written, flags));
            return Optional.of(enter(named.group(1) != null, name, named.group(3)));
        }
        if (plain.matches()) {
            return Optional.of(enter(false, "." + plain.group(1).toLowerCase(Locale.ROOT), plain.group(2)));
        }
        if (CONSTANTS.matcher(statement).matches()) {
            return Optional.of(enter(false, ".rodata", null));
        }
        if (statement.equals(".seh_handlerdata")) {
            return Optional.of(enter(false, ".xdata", null));
        }
        if (statement.equalsIgnoreCase(".popsection")) {
            now = Objects.requireNonNullElse(pushed.poll(), now);
        } else if (statement.equalsIgnoreCase(".previous")) {
            now = new Pair(now.previous(), now.current());
        } else if (statement.matches("(?i)\\.subsection\\b.*")) {
            now = new Pair(now.current(), now.current());
        } else {
            return Optional.empty();
        }
        return Optional.of(statement);
    }

    private static String name(String written, String flags) {
        if (written.startsWith(".text") || UNNEEDED.matcher(written).matches()) {
            return written;
        }
        if (flags.contains("x") || CODE.matcher(written).matches()) {
            return written.equals("__TEXT,__text") ? ".text" : ".text." + written;
        }
        boolean writable = flags.contains("w") || written.startsWith("__DATA,");
        if (written.matches("\\.(t?data|t?bss|rodata)\\b.*")) {
            return written;
        }
        return (writable ? ".data." : ".rodata.") + written;
    }

    private String enter(boolean pushes, String name, @Nullable String subsection) {
        now = new Pair(name, now.current());
        String directive = (pushes ? ".pushsection \"" : ".section \"") + name + '"';
        String flags = isCode() ? ",\"ax\"" : "";
        if (subsection == null) {
            return directive + flags;
        }
        return pushes ? directive + "," + subsection + flags : name + " " + subsection;
    }
}
