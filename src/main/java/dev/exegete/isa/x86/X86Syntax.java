package dev.exegete.isa.x86;

import dev.exegete.isa.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells AT&amp;T syntax from Intel's. */
final class X86Syntax implements Syntax {
    /** An operand relative to RIP, with the address that a listing gives for it in a comment. */
    private static final Pattern RELATIVE = Pattern.compile(
            "(.*?)(-?0x\\p{XDigit}+\\(%rip\\)|\\[rip ?[-+] ?0x\\p{XDigit}+\\])(.*?)\\s*# (?:0x)?(\\p{XDigit}+).*");

    private static final int ATT = 0;
    private static final int INTEL = 1;

    private static final Pattern COMMENT = Pattern.compile("#.*|//.*|(?s:/\\*.*?\\*/)|\"[^\"\n]*\"");

    /** Only AT&amp;T marks registers and immediates. */
    private static final Pattern SIGIL = Pattern.compile("[\\s,(*{:](%[a-zA-Z]|\\$[-\\w(])");

    @Override
    public List<Integer> dialects(String text) {
        return SIGIL.matcher(COMMENT.matcher(text).replaceAll(" ")).find() ? List.of(ATT, INTEL) : List.of(INTEL, ATT);
    }

    @Override
    public Optional<String> example(String form) {
        return X86Forms.example(form);
    }

    @Override
    public String fromListing(String instruction, long size) {
        String text = instruction.replaceFirst("^(?:bnd|notrack|repz(?= ret)) ", "");
        if (text.matches("((data16|cs) )*(nop[wl]? .+|xchg %?ax, ?%?ax)") && size > 0 && size < 16) {
            return ".nops " + size;
        }
        Matcher relative = RELATIVE.matcher(text);
        if (relative.matches()) {
            String symbol = "data_" + relative.group(4);
            String operand = relative.group(2).startsWith("[") ? "[rip+" + symbol + "]" : symbol + "(%rip)";
            return relative.group(1) + operand + relative.group(3);
        }
        return text.replaceFirst("^((?:j\\w{1,4}|callq?) (?:0x)?\\p{XDigit}{1,16})(\\s+# .*|\\s*)$", "$1 <>");
    }

    @Override
    public String fromCompiler(String instruction) {
        return instruction
                .replace("OFFSET FLAT:", "OFFSET ")
                .replaceFirst("^movsx(\\s+r\\w+, (?:DWORD|e..$|r\\d+d$))", "movsxd$1")
                .replaceFirst("\\[(QWORD PTR .*\\])\\]$", "$1")
                .replaceFirst("^((?:call|jmp)q?\\s+)\\w[\\w ]*\\(.*", "$1elsewhere");
    }

    @Override
    public Optional<Intrinsics> intrinsics() {
        return Optional.of(new Intrinsics(
                "x86intrin.h",
                Pattern.compile("(ret|vzeroupper|endbr64).*"),
                Pattern.compile("(v?mov(ap.|dqa\\d*|[lq]|z..)|kmov.|v?p?xor\\w*|kxnor.) [%$][^(]*")));
    }

    @Override
    public boolean isPrefix(String opcode) {
        return opcode.endsWith("_PREFIX");
    }
}
