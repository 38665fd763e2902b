package dev.exegete.isa.x86;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Fills in the forms that manuals and instruction tables give, such as {@code shl r64, cl}. */
final class X86Forms {
    private static final Pattern PLACEHOLDER = Pattern.compile(
            "(?<![\\w%$.])(r(?:eg)?(?:/m)?(?:8|16|32|64)(?![\\w/])|[xyz]?mm(?:\\d?/m\\d+)?|k|(?:m|mem)(?:8|16|32|64|80|128|256|512)?|i(?:mm)?(?:8|16|32|64)?)(?!\\w)");
    private static final Map<String, List<String>> GENERAL = Map.ofEntries(
            Map.entry("8", List.of("bl", "dl", "sil")),
            Map.entry("16", List.of("bx", "dx", "si")),
            Map.entry("32", List.of("ebx", "edx", "esi")),
            Map.entry("64", List.of("rbx", "rdx", "rsi")));
    private static final Map<String, String> SIZES = Map.of(
            "8", "byte", "16", "word", "32", "dword", "64", "qword", "80", "tbyte", "128", "xmmword", "256", "ymmword",
            "512", "zmmword");
    private static final Map<String, String> IMMEDIATES =
            Map.of("", "2", "8", "2", "16", "0x1234", "32", "0x12345678", "64", "0x123456789a");

    private X86Forms() {}

    /** A line of Intel's syntax; empty if it has nothing to fill in. R8 is a register of its own unless it stands beside such a thing. */
    static Optional<String> example(String form) {
        String[] words = form.split("\\s+", 2);
        String operands = words.length < 2 ? "" : words[1].replaceAll("[()]", "");
        if (PLACEHOLDER
                        .matcher(operands)
                        .results()
                        .allMatch(found -> found.group().equals("r8"))
                && !operands.matches("r8, ?r8")) {
            return Optional.empty();
        }
        AtomicInteger count = new AtomicInteger();
        return Optional.of(words[0] + " "
                + PLACEHOLDER.matcher(operands).replaceAll(found -> operand(found.group(), count.getAndIncrement())));
    }

    private static String operand(String kind, int place) {
        String bits = kind.replaceAll("\\D", "");
        if (kind.matches("[xyz]?mm.*|k")) {
            return kind.replaceFirst("\\d?/.*", "") + (place + 1);
        }
        return switch (kind.charAt(0)) {
            case 'r' -> requireNonNull(GENERAL.get(bits)).get(place % 3);
            case 'm' -> (bits.isEmpty() ? "" : SIZES.get(bits) + " ptr ") + "[rdi]";
            default -> requireNonNull(IMMEDIATES.get(bits));
        };
    }
}
