package dev.exegete.isa.risc;

import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** What the spellings of load-store instruction sets share: one dialect, and branches that their first word shows. */
public class RiscSyntax implements Syntax {
    /** For PowerPC, whose GNU listings name the registers that its assemblers number. */
    public static final Syntax POWERPC =
            new RiscSyntax(
                    "(b|ba|blr|bctr|trap)\\b.*",
                    "(bla?|bctrl|blrl)\\b.*",
                    "b(d?n?z|eq|ne|[lg][te]|[tfc])\\w*[-+]?\\s.*") {
                @Override
                public String fromListing(String instruction, long size) {
                    return instruction.replaceAll("(?<=[ ,(])(?:r|f|vs?)(\\d\\d?)\\b(?! <)", "$1");
                }

                @Override
                public boolean awaitsLinker(String instruction) {
                    return instruction.matches("addis r?\\d+, ?r?2, ?0");
                }
            };

    public static final Syntax MIPS =
            new RiscSyntax("(b|j|jrc?|bc|break)\\b.*", "(jalr?|balc?)\\b.*", "b(eq|ne|[lg][te]|c1)\\w*\\s.*") {
                /** llvm-objdump takes any immediate for an address, and names a symbol after it. */
                @Override
                public String fromListing(String instruction, long size) {
                    return flow(instruction) == Flow.NEXT ? instruction.replaceFirst(" <.*>$", "") : instruction;
                }

                /** LLVM's assembler takes few of these by name, and any field of 16 bits shows that data is named. A hint has no field. */
                @Override
                public List<Field> relocations(String type, Bytes code, int offset) {
                    return type.startsWith("R_MIPS_JALR")
                            ? List.of()
                            : List.of(new Field(offset, "R_MIPS_GOT_DISP", 0));
                }
            };

    /** Not a load-store instruction set, but spelled like one. */
    public static final Syntax SYSTEMZ = new RiscSyntax(
            "(j|jg|br)\\s.*",
            "(brasl?|basr)\\s.*",
            "(jg?(n?[ehlmopz]|n?[hl]e|n?lh)|brct[gh]?|brx[hl]\\w*|cl?g?[ri]j\\w*)\\s.*");

    private final Pattern away;
    private final Pattern call;
    private final Pattern conditional;

    /** Each matches the instructions of that {@link Flow}. */
    protected RiscSyntax(String away, String call, String conditional) {
        this.away = Pattern.compile(away, Pattern.CASE_INSENSITIVE);
        this.call = Pattern.compile(call, Pattern.CASE_INSENSITIVE);
        this.conditional = Pattern.compile(conditional, Pattern.CASE_INSENSITIVE);
    }

    @Override
    public List<Integer> dialects(String text) {
        return List.of(0);
    }

    @Override
    public Flow flow(String instruction) {
        if (conditional.matcher(instruction).matches()) {
            return Flow.CONDITIONAL;
        }
        if (away.matcher(instruction).matches()) {
            return Flow.AWAY;
        }
        return call.matcher(instruction).matches() ? Flow.CALL : Flow.NEXT;
    }

    @Override
    public Optional<String> filler() {
        return Optional.of("nop");
    }

    /** A directive for each instruction of little-endian code. {@code size} gives its bytes by its first 16 bits. */
    protected static String each(Bytes code, IntUnaryOperator size, Function<Bytes, String> directive) {
        StringJoiner all = new StringJoiner("; ");
        ByteBuffer halves = DataModel.LITTLE_64.wrap(code.toArray());
        int at = 0;
        while (at + Short.BYTES <= code.size()) {
            int end = at + size.applyAsInt(Short.toUnsignedInt(halves.getShort(at)));
            if (end > code.size()) {
                break;
            }
            all.add(directive.apply(code.slice(at, end)));
            at = end;
        }
        if (at < code.size()) {
            all.add(Syntax.SINGLE.encoded(code.slice(at, code.size())));
        }
        return all.toString();
    }
}
