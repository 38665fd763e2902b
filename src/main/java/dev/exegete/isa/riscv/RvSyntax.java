package dev.exegete.isa.riscv;

import dev.exegete.isa.Syntax;
import dev.exegete.isa.risc.RiscSyntax;
import dev.exegete.llvm.Bytes;
import java.util.List;
import java.util.Optional;

/** RISC-V as its tools spell it. */
public final class RvSyntax extends RiscSyntax {
    public static final Syntax SYNTAX = new RvSyntax();

    private static final String UPPER = "R_RISCV_PCREL_HI20";
    private static final int OPCODE = 0x7f;
    private static final int AUIPC = 0x17;

    private RvSyntax() {
        super(
                "(c\\.)?(j|jr|ret|tail|unimp|ebreak)\\b.*",
                "(c\\.)?(call|jalr?)\\b.*",
                "(c\\.)?b(eq|ne|[lg][te])[uz]?\\s.*");
    }

    /** The assembler would shorten what a linker left long. */
    @Override
    public String fromListing(String instruction, long size) {
        String bare = instruction.replaceFirst(" # .*", "").replaceFirst("^(j(?:al)?r .*?) <.*", "$1");
        return size == Integer.BYTES ? ".option push; .option norvc; " + bare + "; .option pop" : bare;
    }

    @Override
    public String encoded(Bytes code) {
        return each(
                code,
                first -> (first & 3) == 3 ? Integer.BYTES : Short.BYTES,
                word -> ".insn 0x" + word.reversed().hex());
    }

    @Override
    public List<Field> relocations(String type, Bytes code, int offset) {
        return type.matches("R_RISCV_PCREL_[IS]TYPE") ? List.of(new Field(offset, UPPER, 0)) : List.of();
    }

    @Override
    public Optional<Field> distance(Bytes code) {
        return code.size() == Integer.BYTES && (code.toArray()[0] & OPCODE) == AUIPC
                ? Optional.of(new Field(0, UPPER, 0))
                : Optional.empty();
    }

    /** A call's address is built in RA or T1. */
    @Override
    public boolean awaitsLinker(String instruction) {
        return instruction.matches("(auipc|lui) (?!ra|t1)\\w+, ?(0x)?0");
    }
}
