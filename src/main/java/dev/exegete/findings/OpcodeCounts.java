package dev.exegete.findings;

import dev.exegete.analysis.OpcodeReport;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.Opcode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How often opcodes stand in some programs. */
public record OpcodeCounts(List<String> programs, Map<String, Double> shares) {
    /** Of each of this machine's programs, so that none outweighs the others. */
    private static final long COMMON_BYTES = 512 << 10;

    private static final long MOST_BYTES = 256 << 20;

    /** Without any named, this machine's own. Those are of no use for another instruction set, and then nothing is counted. */
    public static OpcodeCounts of(Llvm llvm, List<Path> named) {
        List<String> programs = new ArrayList<>();
        long[] counts = new long[llvm.tables().opcodeNames().size()];
        for (Path program : named.isEmpty() ? HostPrograms.common() : named) {
            try {
                if (!Files.isRegularFile(program)) {
                    throw new BadInputException("cannot count the opcodes of " + program + ": it is not a file");
                }
                long[] own = llvm.binaries().census(program, named.isEmpty() ? COMMON_BYTES : MOST_BYTES);
                Arrays.setAll(counts, id -> counts[id] + own[id]);
                programs.add(program.toString());
            } catch (LlvmException e) {
                if (!named.isEmpty()) {
                    throw new BadInputException("cannot count the opcodes of " + program + ": " + e.reason(), e);
                }
            }
        }
        double total = Arrays.stream(counts).sum();
        return new OpcodeCounts(
                programs,
                IntStream.range(0, counts.length)
                        .filter(id -> counts[id] > 0)
                        .boxed()
                        .collect(Collectors.toMap(llvm.tables().opcodeNames()::get, id -> counts[id] / total)));
    }

    double share(String opcode) {
        return shares.getOrDefault(opcode, 0.0);
    }

    /** The share of some opcodes among all that a basic block can have. */
    double coverage(Llvm llvm, Set<String> opcodes) {
        List<Integer> counted = shares.keySet().stream()
                .map(name -> llvm.tables().findOpcode(name).orElseThrow())
                .toList();
        Map<Boolean, Double> sums = llvm.describe(counted).stream()
                .filter(opcode -> !opcode.is(Opcode.Trait.TRANSFERS_CONTROL))
                .map(Opcode::name)
                .collect(Collectors.partitioningBy(opcodes::contains, Collectors.summingDouble(this::share)));
        double covered = sums.getOrDefault(true, 0.0);
        return covered == 0 ? 0 : covered / (covered + sums.getOrDefault(false, 0.0));
    }

    /** The errors of some opcodes, each times how often it stands in a thousand instructions. */
    double cost(List<OpcodeReport> wrong) {
        return 1000
                * wrong.stream()
                        .mapToDouble(opcode ->
                                share(opcode.opcode()) * opcode.worst().error())
                        .sum();
    }
}
