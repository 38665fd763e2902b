package dev.exegete.isa.arm;

import dev.exegete.isa.Syntax;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.llvm.Bytes;

/** 32-bit Arm and Thumb as their tools spell them. */
public final class ArmSyntax extends RiscSyntax {
    public static final Syntax ARM = new ArmSyntax(false);
    public static final Syntax THUMB = new ArmSyntax(true);

    /** A first half from here on has a second. */
    private static final int WIDE = 0xe800;

    private final boolean thumb;

    private ArmSyntax(boolean thumb) {
        super(
                "(b|bx|udf|bkpt|tb[bh])\\b.*|(pop|ldm\\w*)\\b.*pc\\}|(ldr|mov)(\\.w)?\\s+pc,.*",
                "blx?\\b.*",
                "(b(eq|ne|[lg][te]|h[is]|l[os]|c[cs]|mi|pl|v[sc])(\\.[nw])?|cbn?z|le|letp|wls|wlstp\\.\\d+)\\s.*");
        this.thumb = thumb;
    }

    /** Without the comment, which has a target that a load's operand does not. */
    @Override
    public String fromListing(String instruction, long size) {
        return instruction.replaceFirst(" [@;] .*", "").replaceFirst("^(mul\\w*)\\.w ", "$1 ");
    }

    @Override
    public String encoded(Bytes code) {
        if (!thumb) {
            return each(
                    code,
                    _ -> Integer.BYTES,
                    word -> ".inst 0x" + word.reversed().hex());
        }
        return each(
                code,
                first -> first >= WIDE ? Integer.BYTES : Short.BYTES,
                word -> word.size() == Short.BYTES
                        ? ".inst.n 0x" + word.reversed().hex()
                        : ".inst.w 0x" + word.slice(0, 2).reversed().hex()
                                + word.slice(2, 4).reversed().hex());
    }

    @Override
    public boolean awaitsLinker(String instruction) {
        return instruction.matches("movt \\w+, #(0x)?0\\b.*");
    }
}
