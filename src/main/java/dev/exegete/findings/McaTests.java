package dev.exegete.findings;

import dev.exegete.analysis.ComparedOpcodes;
import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.format.Rows;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.Labels;
import dev.exegete.scheduling.SchedClass;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Writes tests for llvm-mca that pass once a patch is built into LLVM. */
record McaTests(PatchedModel stock, PatchedModel patched, ComparedOpcodes collected) {
    private static final int INSTRUCTIONS_OF_A_HUNK = 12;
    private static final int LONGEST_CHAIN = 12;
    private static final int ITERATIONS = 100;

    private Llvm llvm() {
        return stock.base().llvm();
    }

    private String run(String flags) {
        return "# RUN: llvm-mca -mtriple=" + llvm().tables().triple() + " -mcpu=" + llvm().cpu() + " " + flags
                + " < %s | FileCheck %s\n";
    }

    /** The uops, latency and throughput of the commonest opcodes of each hunk. Empty if none of them can be written. */
    String tables(List<Hunk> hunks) {
        Map<String, SchedClass> rows = new LinkedHashMap<>();
        for (Hunk hunk : hunks) {
            hunk.mended().stream()
                    .flatMap(opcode -> opcode.comparisons().stream().map(each -> collected.ran(opcode, each)))
                    .distinct()
                    .flatMap(ran -> text(ran).map(line -> Map.entry(line, ran)).stream())
                    .limit(INSTRUCTIONS_OF_A_HUNK)
                    .forEach(each -> rows.put(
                            each.getKey(), patched.described(each.getValue()).orElseThrow()));
        }
        if (rows.isEmpty()) {
            return "";
        }
        StringBuilder text = new StringBuilder(run("-instruction-tables")).append('\n');
        rows.keySet().forEach(line -> text.append(line).append('\n'));
        text.append("\n# CHECK:      [1]    [2]    [3]    [4]    [5]    [6]    Instructions:\n");
        rows.forEach((line, described) -> text.append(String.format(
                Locale.ROOT,
                "# CHECK-NEXT:  %-6d %-5d %-7s {{[* U]*}}%s\n",
                described.uops(),
                described.latency().orElse(0),
                Labels.cycles(described.inverseThroughput()),
                line)));
        return text.toString();
    }

    /** Its line of assembly, if that leads llvm-mca to this very opcode, and FileCheck takes it for plain text. */
    private Optional<String> text(Instruction ran) {
        if (llvm().encode(List.of(ran.inst())).getFirst() instanceof Encoding.Encoded(Bytes _, String line)
                && !line.contains("{{")
                && !line.contains("[[")) {
            List<Decoded> read = decoded(line);
            if (read.size() == 1
                    && read.getFirst().inst().opcode() == ran.inst().opcode()
                    && isSimulated(ran)) {
                return Optional.of(read.getFirst().text()).filter(line::equals);
            }
        }
        return Optional.empty();
    }

    /** A target's hook can crash llvm-mca. */
    private boolean isSimulated(Instruction ran) {
        List<SchedClass> own = stock.described(ran).stream().toList();
        return !own.isEmpty()
                && !stock.mca(true)
                        .cycles(List.of(BlockErrors.sequence(List.of(ran), own, List.of(1))))
                        .getFirst()
                        .isEmpty();
    }

    private List<Decoded> decoded(String assembly) {
        try {
            return llvm().decode(llvm().assemble(assembly, 0, null).text());
        } catch (LlvmException e) {
            return List.of();
        }
    }

    /** The tables show only the slowest write, so a hunk that mends a path also gets the chain that timed it. */
    String chains(List<Hunk> hunks) {
        StringBuilder regions = new StringBuilder();
        StringBuilder checks = new StringBuilder();
        Set<String> named = new HashSet<>();
        for (Hunk hunk : hunks) {
            OpcodeReport opcode = hunk.mended().getFirst();
            for (Comparison each : opcode.comparisons()) {
                List<Decoded> chain = each.path() == null || each.loops().isEmpty()
                        ? List.of()
                        : decoded(String.join("\n", each.loops().getFirst().code()));
                String name = Rows.plain(opcode.name() + " " + each.subject().label());
                OptionalLong cycles = cycles(patched, chain);
                if (cycles.isPresent() && !cycles.equals(cycles(stock, chain)) && named.add(name)) {
                    regions.append("\n# LLVM-MCA-BEGIN " + name + "\n");
                    chain.forEach(line -> regions.append(line.text()).append('\n'));
                    regions.append("# LLVM-MCA-END\n");
                    checks.append("\n# CHECK:      [" + (named.size() - 1) + "] Code Region - " + name + "\n")
                            .append("# CHECK:      Iterations:        " + ITERATIONS + "\n")
                            .append("# CHECK-NEXT: Instructions:      " + ITERATIONS * chain.size() + "\n")
                            .append("# CHECK-NEXT: Total Cycles:      " + cycles.getAsLong() + "{{$}}\n");
                }
            }
        }
        return named.isEmpty()
                ? ""
                : run("-iterations=" + ITERATIONS + " -all-views=false -summary-view") + regions + checks;
    }

    private OptionalLong cycles(PatchedModel model, List<Decoded> chain) {
        if (chain.isEmpty() || chain.size() > LONGEST_CHAIN) {
            return OptionalLong.empty();
        }
        List<Instruction> code =
                stock.base().resolve(chain.stream().map(Decoded::inst).toList());
        List<SchedClass> classes =
                code.stream().flatMap(each -> model.described(each).stream()).toList();
        if (classes.size() < code.size()
                || code.stream().anyMatch(each -> text(each).isEmpty())) {
            return OptionalLong.empty();
        }
        return model
                .mca(true)
                .cycles(List.of(BlockErrors.sequence(code, classes, List.of(ITERATIONS))))
                .getFirst()
                .stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }
}
