package dev.exegete.exegesis;

import dev.exegete.benchmark.Platform;
import dev.exegete.harness.PlainFunction;
import dev.exegete.harness.Program;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Tables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** The code behind one of llvm-exegesis's benchmarks. */
record BenchmarkCode(Platform platform, Program program, Program.Pair pair, boolean accessesMemory) {
    private static final int COPIES_IN_EXCERPT = 4;
    private static final int BYTES_IN_LINE = 1024;

    BenchmarkCode of(Opcode opcode) {
        return new BenchmarkCode(platform, program, pair, opcode.touchesMemory());
    }

    private Bytes function(int repeats) {
        return new PlainFunction(platform.target(), platform.assembler(), program, pair, accessesMemory).code(repeats);
    }

    /** A function with a few copies. */
    Bytes excerpt() {
        return function(Math.ceilDiv(COPIES_IN_EXCERPT, pair.snippet().copies()));
    }

    /** An object file whose function, named as llvm-exegesis names it, has as many copies as the long loop. */
    Bytes object(Llvm llvm) {
        byte[] code = function(pair.longer().repeats()).toArray();
        StringJoiner text = new StringJoiner("\n").add(".text\n.p2align 6\n.globl foo\n.type foo,%function\nfoo:");
        HexFormat bytes = HexFormat.ofDelimiter(",").withPrefix("0x");
        for (int at = 0; at < code.length; at += BYTES_IN_LINE) {
            text.add(".byte " + bytes.formatHex(code, at, Math.min(at + BYTES_IN_LINE, code.length)));
        }
        return llvm.binaries()
                .object(
                        text.add(".size foo,.-foo\n.section .note.GNU-stack,\"\"")
                                .toString(),
                        0);
    }

    /** Every instruction of the long loop, with its offset and its bytes. */
    public List<String> listing(Llvm llvm) {
        Program.Parts parts = pair.longer().parts();
        List<Bytes> pieces = new ArrayList<>(List.of(parts.before(), parts.perTrip()));
        pieces.addAll(Collections.nCopies(pair.longer().repeats(), parts.body()));
        pieces.addAll(List.of(parts.close(), parts.after()));
        Map<Bytes, List<Decoded>> decoded = new HashMap<>();
        List<String> lines = new ArrayList<>();
        int start = 0;
        for (Bytes piece : pieces) {
            int at = 0;
            for (Decoded each : decoded.computeIfAbsent(piece, llvm::decode)) {
                lines.add(Integer.toHexString(start + at) + ":\t"
                        + piece.slice(at, at + each.size()).hex() + "\t" + each.text());
                at += each.size();
            }
            start += piece.size();
        }
        return lines;
    }

    /** The start values that have a name in LLVM, as llvm-exegesis spells them. */
    List<String> registerValues(Tables tables, UserCode target) {
        return pair.snippet().setup().registers().stream()
                .filter(start -> tables.findRegister(start.register().name()).isPresent())
                .map(start -> start.register().name() + "=0x"
                        + target.digits(start).replaceFirst("^0+(?=.)", "").toUpperCase(Locale.ROOT))
                .toList();
    }
}
