package dev.exegete.isa.aarch64;

import dev.exegete.isa.Syntax;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** AArch64 as ELF's tools, Apple's, Microsoft's and Go's spell it. */
public final class A64Syntax extends RiscSyntax {
    public static final Syntax SYNTAX = new A64Syntax();

    private static final Pattern APPLE_PART =
            Pattern.compile("((?:[\\w.$]+|\"[^\"]*\"|\\([^()]*\\))(?:[-+]\\d+)?)@(GOT|TLVP)?PAGE(OFF)?([-+]\\d+)?");
    private static final String PAGE = "R_AARCH64_ADR_PREL_PG_HI21";
    private static final String IN_PAGE = "R_AARCH64_ADD_ABS_LO12_NC";
    private static final int ADRP_MASK = 0x9f00_0000;
    private static final int ADRP = 0x9000_0000;

    private A64Syntax() {
        super(
                "(b|br|bra[ab]z?|ret|reta[ab]|brk|udf)\\b.*",
                "(bl|blr|blra[ab]z?)\\b.*",
                "(bc?\\.?(eq|ne|[lg][te]|h[is]|l[os]|c[cs]|mi|pl|v[sc])|b\\.\\w+|[ct]bn?z)\\s.*");
    }

    @Override
    public String fromCompiler(String instruction) {
        return APPLE_PART
                .matcher(instruction.replaceFirst(":secrel_..12:", ":lo12:"))
                .replaceAll(part -> {
                    String direct = part.group(3) == null ? "" : ":lo12:";
                    String slot = part.group(3) == null ? ":got:" : ":got_lo12:";
                    return Matcher.quoteReplacement((part.group(2) == null ? direct : slot)
                            + part.group(1)
                            + Objects.requireNonNullElse(part.group(4), ""));
                });
    }

    @Override
    public String fromMicrosoft(String instruction) {
        return instruction
                .replaceFirst("^align(?: \\[0 .*)?$", "")
                .replaceFirst("^align \\[(\\d+) .*", ".rept $1/4; nop; .endr")
                .replaceFirst("^(ldr \\w+, )\\[(\\.L\\S+)\\]$", "$1$2")
                .replaceFirst("^(adr \\w+, )\\[(\\.L\\S+)\\]$", "$1$2")
                .replaceFirst("(?<=[^,]) (LSL|LSR|ASR|ROR|[SU]XT[BHWX])\\b", ", $1")
                .replaceAll("\\bxip([01])\\b", "ip$1")
                .replace("ip0", "x16")
                .replace("ip1", "x17");
    }

    @Override
    public String encoded(Bytes code) {
        return each(
                code, _ -> Integer.BYTES, word -> ".inst 0x" + word.reversed().hex());
    }

    @Override
    public List<Field> relocations(String type, Bytes code, int offset) {
        if (type.matches("R_ARM64_PCREL.*|R_ADDRARM64")) {
            return List.of(new Field(offset, PAGE, 0), new Field(offset + Integer.BYTES, IN_PAGE, 0));
        }
        return switch (type.replaceFirst("^(ARM64_RELOC|IMAGE_REL_ARM64)_", "")) {
            case "PAGE21", "PAGEBASE_REL21" -> List.of(new Field(offset, PAGE, 0));
            case "PAGEOFF12", "PAGEOFFSET_12A", "PAGEOFFSET_12L" -> List.of(new Field(offset, IN_PAGE, 0));
            case "GOT_LOAD_PAGE21" -> List.of(new Field(offset, "R_AARCH64_ADR_GOT_PAGE", 0));
            case "GOT_LOAD_PAGEOFF12" -> List.of(new Field(offset, "R_AARCH64_LD64_GOT_LO12_NC", 0));
            case "BRANCH26", "R_CALLARM64" -> List.of(new Field(offset, "R_AARCH64_CALL26", 0));
            default -> List.of();
        };
    }

    @Override
    public Optional<Field> distance(Bytes code) {
        return code.size() == Integer.BYTES
                        && (DataModel.LITTLE_64.wrap(code.toArray()).getInt(0) & ADRP_MASK) == ADRP
                ? Optional.of(new Field(0, PAGE, 0))
                : Optional.empty();
    }

    @Override
    public boolean awaitsLinker(String instruction) {
        return instruction.startsWith("adrp ");
    }
}
