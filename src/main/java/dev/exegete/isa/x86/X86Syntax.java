package dev.exegete.isa.x86;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells AT&amp;T syntax from Intel's. */
final class X86Syntax implements Syntax {
    /** An operand relative to RIP, with the address that a listing gives for it in a comment. */
    private static final Pattern RELATIVE = Pattern.compile(
            "(.*?)(-?0x\\p{XDigit}+\\(%rip\\)|\\[rip ?[-+] ?0x\\p{XDigit}+\\])(.*?)\\s*# (?:0x)?(\\p{XDigit}+).*");

    private static final Pattern BY_RIP =
            Pattern.compile("(?:-?0x\\p{XDigit}+)?\\(%rip\\)|\\[rip(?: ?[-+] ?0x\\p{XDigit}+)?\\]");

    /** An address or a displacement of zero, which no assembler would encode but for a relocation. */
    private static final Pattern ZERO_ADDRESS =
            Pattern.compile("[ ,](?:0x0)?\\(,|[ ,]0x0(?:,%|$)(?<=%.{0,40})|ds:0x0\\b|\\[\\w+\\*\\d\\+0x0\\]");

    /** Where an operand's relocated number stands, likeliest first, with what replaces it. */
    private static final List<Map.Entry<String, String>> RELOCATED = List.of(
            Map.entry("(?:-?0x\\p{XDigit}+)?\\(%rip\\)", "SYMBOL(%rip)"),
            Map.entry("\\[rip[^\\]]*\\]", "[rip+SYMBOL]"),
            Map.entry("(?<=[ ,*:])0x0(?=\\(|,%)|(?<=%\\w{2,5}, ?)0x0$", "SYMBOL"),
            Map.entry("\\+0x0\\]", "+SYMBOL]"),
            Map.entry("ds:0x0\\b|\\[0x0\\]", "[SYMBOL]"),
            Map.entry("(?<=[ ,*:])\\(", "SYMBOL("),
            Map.entry("\\$0x\\p{XDigit}+", "\\$SYMBOL"),
            Map.entry("\\]", "+SYMBOL]"),
            Map.entry("0x\\p{XDigit}+$", "offset SYMBOL"));

    private static final Pattern AWAY =
            Pattern.compile("(?i)(?:(?:rep[ez]?|notrack|bnd)\\s+)?(?:jmp[lq]?|ret[lq]?|ud2|hlt|int3)\\b.*");
    private static final Pattern BRANCH =
            Pattern.compile("(?i)(?:notrack\\s+)?(?:(call[lq]?)|j[a-z]{1,4}|loop[enz]*)\\s.*");

    /** Mach-O's and COFF's distances, which count from the end of their field and hold their addend. */
    private static final Pattern DISTANCE =
            Pattern.compile("X86_64_RELOC_(?:SIGNED.*|BRANCH)|IMAGE_REL_(?:AMD64|I386)_REL32(?:_(\\d))?|DISP32");

    /** Each condition as LLVM prints it, with its other names. */
    private static final Map<String, List<String>> CONDITIONS = Map.ofEntries(
            Map.entry("e", List.of("z")),
            Map.entry("ne", List.of("nz")),
            Map.entry("b", List.of("c", "nae")),
            Map.entry("ae", List.of("nc", "nb")),
            Map.entry("be", List.of("na")),
            Map.entry("a", List.of("nbe")),
            Map.entry("l", List.of("nge")),
            Map.entry("ge", List.of("nl")),
            Map.entry("le", List.of("ng")),
            Map.entry("g", List.of("nle")),
            Map.entry("p", List.of("pe")),
            Map.entry("np", List.of("po")));

    private static final String PC32 = "R_X86_64_PC32";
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
    public Map<String, String> synonyms() {
        Map<String, String> synonyms = new TreeMap<>();
        CONDITIONS.forEach((printed, others) -> others.forEach(other -> {
            synonyms.put("j" + other, "j" + printed);
            synonyms.put("set" + other, "set" + printed);
            for (String size : List.of("", "w", "l", "q")) {
                synonyms.put("cmov" + other + size, "cmov" + printed + size);
            }
        }));
        for (String size : List.of("", "b", "w", "l", "q")) {
            synonyms.put("sal" + size, "shl" + size);
        }
        return synonyms;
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
                .replace("@TLVP", "@GOTPCREL")
                .replaceFirst("^movsx(\\s+r\\w+, (?:DWORD|e..$|r\\d+d$))", "movsxd$1")
                .replaceFirst("\\[(QWORD PTR .*\\])\\]$", "$1")
                .replaceFirst("^((?:call|jmp)q?\\s+)\\w[\\w ]*\\(.*", "$1elsewhere");
    }

    /** A jump that is not called short keeps its length, so that the code after it keeps its place. */
    @Override
    public String fromMicrosoft(String instruction) {
        return instruction
                .replaceFirst("^(?:npad |align \\[)0\\b.*|^align$", "")
                .replaceFirst("^(?:npad |align \\[)(\\d+).*", ".nops $1")
                .replaceFirst("^(?:fat)?ret 0$", "ret")
                .replaceFirst("^(?:rex_|rex\\.|tail\\.)(?=jmp|push)", "")
                .replaceFirst("^movsdx ", "movsd ")
                .replaceFirst("^vextract[fi]\\w+ [^,]+, \\w+$", "$0, 1")
                .replaceFirst("^(j[a-z]{1,4} \\.L\\S+)$", "{disp32} $1")
                .replace(" SHORT ", " ")
                .replaceAll("\\b[gb]word ptr", "qword ptr")
                .replaceFirst("^(i?div|i?mul) [er]?dx:[er]?ax,", "$1")
                .replaceFirst("^movzx r([a-z]{2}),", "movzx e$1,")
                .replaceFirst("^movzx (r\\d+),", "movzx $1d,")
                .replaceFirst("^(lea \\w+, )(?:offset )?(\\.L\\S+|sym\\.\\S+)$", "$1[rip+$2]")
                .replaceFirst("^(call|jmp) \\[", "$1 qword ptr [");
    }

    @Override
    public Flow flow(String instruction) {
        if (AWAY.matcher(instruction).matches()) {
            return Flow.AWAY;
        }
        Matcher branch = BRANCH.matcher(instruction);
        if (!branch.matches()) {
            return Flow.NEXT;
        }
        return branch.group(1) == null ? Flow.CONDITIONAL : Flow.CALL;
    }

    @Override
    public Optional<String> filler() {
        return Optional.of("nop");
    }

    @Override
    public boolean hasWords() {
        return false;
    }

    @Override
    public List<Field> relocations(String type, Bytes code, int offset) {
        Matcher distance = DISTANCE.matcher(type);
        if (distance.matches()) {
            int beyond = distance.group(1) == null ? 0 : Integer.parseInt(distance.group(1));
            int held = offset + Integer.BYTES <= code.size()
                    ? DataModel.LITTLE_64.wrap(code.toArray()).getInt(offset)
                    : 0;
            return List.of(new Field(offset, PC32, (long) held - Integer.BYTES - beyond));
        }
        return switch (type) {
            case "X86_64_RELOC_GOT_LOAD", "X86_64_RELOC_GOT", "X86_64_RELOC_TLV" ->
                List.of(new Field(offset, "R_X86_64_GOTPCREL", -Integer.BYTES));
            case "R_PCREL", "R_CALL" -> List.of(new Field(offset, PC32, (long) offset - code.size()));
            default -> List.of();
        };
    }

    @Override
    public Optional<Field> distance(Bytes code) {
        Decoder decoder = new Decoder(Long.SIZE, new ByteArrayCodeReader(code.toArray()));
        Instruction decoded = decoder.decode();
        int offset = decoder.getConstantOffsets(decoded).displacementOffset;
        return decoded.isIPRelativeMemoryOperand()
                ? Optional.of(new Field(offset, PC32, (long) offset - decoded.getLength()))
                : Optional.empty();
    }

    @Override
    public boolean awaitsLinker(String instruction) {
        return BY_RIP.matcher(instruction).find()
                || (!instruction.startsWith("lea")
                        && ZERO_ADDRESS.matcher(instruction).find());
    }

    @Override
    public Optional<String> naming(String instruction, String symbol) {
        return RELOCATED.stream()
                .map(rule -> instruction.replaceFirst(
                        rule.getKey(), rule.getValue().replace("SYMBOL", Matcher.quoteReplacement(symbol))))
                .filter(named -> !named.equals(instruction))
                .findFirst()
                .or(() -> Optional.of(instruction));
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
