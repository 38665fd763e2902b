package dev.exegete.exegesis;

import dev.exegete.harness.ObjectDump;
import dev.exegete.harness.Program;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Tables;
import dev.exegete.target.UserCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The code behind one of llvm-exegesis's benchmarks. */
record BenchmarkCode(Program program, Program.Pair pair) {
    private static final int COPIES_IN_EXCERPT = 4;

    /** The set-up and a few copies. */
    Bytes source() {
        Program.Parts parts = pair.longer().parts();
        return Bytes.join(List.of(
                parts.before(),
                parts.perTrip(),
                Bytes.join(Collections.nCopies(
                        Math.ceilDiv(COPIES_IN_EXCERPT, pair.snippet().copies()), parts.body()))));
    }

    /** The long loop as an ELF file, under the name that llvm-exegesis gives its function. */
    public Bytes object() {
        return ObjectDump.of(program, pair.longer(), "foo");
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
