package dev.exegete.loops;

import dev.exegete.binary.FlowGraph;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.llvm.Branch;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Opcode;
import dev.exegete.measurement.Places;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What a listing leaves out of a loop: without it, the loop gets a note, or a reason in place of a figure. */
final class ListingGaps {
    private static final String RELOCATIONS = "pass the binary, or list an object with objdump -dr";

    /** A line that leaves something out. */
    private record Gap(FunctionCode.Line line, boolean stores) {}

    private ListingGaps() {}

    /** With its callees. */
    static void check(Iteration iteration) {
        refusal(iteration.steps().stream()
                        .flatMap(step -> Stream.ofNullable(step.function()
                                        .lines()
                                        .get(step.instruction().place()))
                                .map(line -> new Gap(
                                        line, step.instruction().operation().stores())))
                        .toList())
                .ifPresent(why -> {
                    throw new Unrunnable(why);
                });
    }

    static Optional<String> refusal(FoundLoop loop, Llvm llvm) {
        FunctionCode function = loop.function();
        return refusal(function.lines().entrySet().stream()
                .filter(line -> line.getValue().omission() != FunctionCode.Omission.NONE && loop.holds(line.getKey()))
                .map(line -> new Gap(
                        line.getValue(),
                        stores(
                                function.code()
                                        .slice(
                                                line.getKey(),
                                                Objects.requireNonNullElse(
                                                        function.lines().higherKey(line.getKey()),
                                                        function.code().size())),
                                llvm)))
                .toList());
    }

    /** A store to data with no name may or may not be what another such line loads. */
    private static Optional<String> refusal(List<Gap> gaps) {
        Optional<Gap> unknown = gaps.stream()
                .filter(gap -> gap.line().omission() == FunctionCode.Omission.INSTRUCTION)
                .findFirst();
        if (unknown.isPresent()) {
            return Optional.of("line " + unknown.get().line().number()
                    + " is no instruction that LLVM knows; pass the binary, or a listing with its bytes");
        }
        List<Gap> unnamed = gaps.stream()
                .filter(gap -> gap.line().omission() == FunctionCode.Omission.DATA)
                .distinct()
                .toList();
        return unnamed.size() > 1 && unnamed.stream().anyMatch(Gap::stores)
                ? Optional.of(doubt(unnamed.stream().map(Gap::line).toList()) + "; " + RELOCATIONS)
                : Optional.empty();
    }

    static List<String> notes(FoundLoop loop, Llvm llvm) {
        return loop.function().lines().isEmpty()
                ? List.of()
                : Stream.concat(unnamed(loop, llvm).stream(), tables(loop, llvm))
                        .toList();
    }

    /** Without its table, a switch looks like a way out of the loop. */
    private static Stream<String> tables(FoundLoop loop, Llvm llvm) {
        FlowGraph graph = FlowGraph.of(llvm, loop.function());
        return loop.blocks().stream()
                .flatMap(block -> graph.successors(block).stream())
                .filter(block -> graph.successors(block).isEmpty())
                .flatMap(block -> block.branch().stream())
                .filter(Branch::isComputedJump)
                .distinct()
                .map(branch -> "where the jump at " + loop.function().place(branch.place())
                        + " leads is not known, so the cases of a switch are left out");
    }

    /** For a loop that stores, perhaps through addresses that such lines form. */
    private static List<String> unnamed(FoundLoop loop, Llvm llvm) {
        FunctionCode function = loop.function();
        List<FunctionCode.Line> unnamed = function
                .lines()
                .headMap(loop.blocks().getLast().end())
                .values()
                .stream()
                .filter(line -> line.omission() == FunctionCode.Omission.DATA)
                .toList();
        return unnamed.size() > 1
                        && loop.blocks().stream()
                                .anyMatch(block -> stores(function.code().slice(block.start(), block.end()), llvm))
                ? List.of(doubt(unnamed) + ", so a dependence through memory may be wrong; " + RELOCATIONS)
                : List.of();
    }

    private static String doubt(List<FunctionCode.Line> lines) {
        Places places = new Places(
                true,
                lines.stream()
                        .map(line -> new Places.Span(line.number(), line.number()))
                        .toList());
        return "the listing does not say which of " + places + " name the same data";
    }

    private static boolean stores(Bytes code, Llvm llvm) {
        return llvm
                .describe(llvm.decode(code).stream()
                        .map(each -> each.inst().opcode())
                        .toList())
                .stream()
                .anyMatch(opcode -> opcode.is(Opcode.Trait.STORES));
    }
}
