package dev.exegete.isa.arm;

import dev.exegete.isa.Syntax;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.llvm.Bytes;

/** 32-bit Arm and Thumb as their tools spell them. */
public final class ArmSyntax extends RiscSyntax {
    public static final Syntax ARM = new ArmSyntax(false);
    public static final Syntax THUMB = new ArmSyntax(true);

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
    public Syntax listedIn(int wordBytes) {
        return switch (wordBytes) {
            case Integer.BYTES -> ARM;
            case Short.BYTES -> THUMB;
            default -> this;
        };
    }

    @Override
    public String mode() {
        return thumb ? ".thumb; " : ".arm; ";
    }

    @Override
    public String encoded(Bytes code) {
        return each(
                code,
                _ -> thumb ? Short.BYTES : Integer.BYTES,
                word -> (thumb ? ".inst.n 0x" : ".inst 0x") + word.reversed().hex());
    }

    @Override
    public boolean awaitsLinker(String instruction) {
        return instruction.matches("movt \\w+, #(0x)?0\\b.*");
    }
}
