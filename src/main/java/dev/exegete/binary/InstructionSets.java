package dev.exegete.binary;

import dev.exegete.llvm.Disassembly;
import dev.exegete.llvm.Llvm;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Says which instruction set a text is for, where an assembler cannot: any takes bytes, and that of x86-64 takes most 32-bit code. */
final class InstructionSets {
    static final String ANY = ".*";

    private static final String ARM_OR_THUMB = "arm|thumb";
    private static final Pattern WITHOUT_BYTES =
            Pattern.compile("\\s*\\p{XDigit}{0,15}(\\p{XDigit}):\\s++(?!\\p{XDigit}{2}(?:\\p{XDigit}{2})*\\s)[a-z]");
    private static final int FEWEST_WORDS = 12;
    private static final Pattern FORMAT = Pattern.compile(".*:\\s+file format (.*)");

    /** RISC-V's compilers state the width of the registers, which few instructions show. */
    private static final Pattern RISCV_WIDTH = Pattern.compile("\\s*\\.attribute\\s+(?:5|arch)\\s*,\\s*\"rv(32|64).*");

    /** LLVM's names for an instruction set, by objdump's for a kind of file. The first that is found holds. */
    private static final List<Map.Entry<String, String>> FORMATS = List.of(
            Map.entry("x86-64", "x86_64"),
            Map.entry("i386", "i386"),
            Map.entry("bigaarch64", "aarch64_be"),
            Map.entry("aarch64|arm64|ARM64", "aarch64"),
            Map.entry("bigarm", "armeb|thumbeb"),
            Map.entry("arm|ARM", ARM_OR_THUMB),
            Map.entry("64-littleriscv", "riscv64"),
            Map.entry("32-littleriscv", "riscv32"),
            Map.entry("64-powerpcle", "powerpc64le"),
            Map.entry("64-powerpc", "powerpc64"),
            Map.entry("32-powerpc", "powerpc"),
            Map.entry("64-.*mips", "mips64el|mips64"),
            Map.entry("mips", "mipsel|mips|mips64el|mips64"),
            Map.entry("s390", "s390x"),
            Map.entry("64-loongarch", "loongarch64"));

    private static final Pattern NARROW_STACK = Pattern.compile("[(\\[]%?e[sb]p\\b");
    private static final Pattern WIDE_REGISTER = Pattern.compile("\\br([abcd]x|[sd]i|[sbi]p|\\d+[bwd]?)\\b");
    private static final Pattern WORD = Pattern.compile("[a-z]{1,3}");
    private static final int SAMPLES = 60;

    private InstructionSets() {}

    /** Matches LLVM's names for the instruction set that a listing's heading states, or an attribute of assembly. */
    static Optional<String> stated(List<String> lines) {
        return lines.stream()
                .filter(line -> line.contains("file format"))
                .map(FORMAT::matcher)
                .filter(Matcher::matches)
                .limit(1)
                .flatMap(found -> FORMATS.stream()
                        .filter(format -> Pattern.compile(format.getKey())
                                .matcher(found.group(1))
                                .find()))
                .map(Map.Entry::getValue)
                .findFirst()
                .or(() -> lines.stream()
                        .map(RISCV_WIDTH::matcher)
                        .filter(Matcher::matches)
                        .map(found -> "riscv" + found.group(1))
                        .findFirst());
    }

    /** Narrows what a text states, by what else it shows; any instruction set matches if it shows nothing. */
    static String guessed(Optional<String> stated, List<String> lines) {
        if (stated.isEmpty()) {
            return isNarrow(lines) ? "i386" : ANY;
        }
        return stated.get().equals(ARM_OR_THUMB) && isInWholeWords(lines) ? "arm" : stated.get();
    }

    /** Whether a listing without bytes has many instructions, all of 32 bits. Most of Arm's would assemble as Thumb too. */
    private static boolean isInWholeWords(List<String> lines) {
        List<Character> lastDigits = lines.stream()
                .map(WITHOUT_BYTES::matcher)
                .filter(Matcher::lookingAt)
                .map(found -> found.group(1).charAt(0))
                .toList();
        return lastDigits.size() >= FEWEST_WORDS && lastDigits.stream().allMatch(digit -> "048c".indexOf(digit) >= 0);
    }

    /** Whether it has the stack of 32-bit x86, and no register of x86-64. */
    private static boolean isNarrow(List<String> lines) {
        return lines.stream().anyMatch(line -> NARROW_STACK.matcher(line).find())
                && lines.stream().noneMatch(line -> WIDE_REGISTER.matcher(line).find());
    }

    /**
     * How well an instruction set explains some listed instructions, from 0 to 1. One that it decodes whole counts half, and one whose
     * name then starts as the listing's does counts fully. Go's names differ from LLVM's for many.
     */
    static double fit(List<ListedCode.Row> rows, Llvm llvm) {
        List<ListedCode.Row> sample = IntStream.range(0, Math.min(SAMPLES, rows.size()))
                .mapToObj(at -> rows.get((int) ((long) at * rows.size() / Math.min(SAMPLES, rows.size()))))
                .toList();
        List<Disassembly> decoded =
                llvm.disassemble(sample.stream().map(ListedCode.Row::bytes).toList());
        return IntStream.range(0, sample.size())
                        .filter(at -> decoded.get(at).whole())
                        .mapToDouble(at -> start(decoded.get(at).text())
                                        .equals(start(sample.get(at).text()))
                                ? 1
                                : 0.5)
                        .sum()
                / sample.size();
    }

    private static String start(String instruction) {
        Matcher word = WORD.matcher(instruction.toLowerCase(Locale.ROOT));
        return word.find() ? word.group() : "";
    }
}
