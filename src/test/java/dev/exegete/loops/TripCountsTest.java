package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.FunctionCode;
import dev.exegete.binary.Routines;
import dev.exegete.measurement.LoopWork;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Operation;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The work that is derived from a function's code is that of its source, whatever the compiler has made of it. */
class TripCountsTest {
    private static final LoopBenchmarker UNTIMED = ScriptedLoops.benchmarker((_, _) -> 1);

    @TempDir
    Path folder;

    /** The loops that weigh anything, with their trips. */
    private static Map<FoundLoop, LoopWork.Trips> weights(FunctionCode function) {
        var work = new FunctionWork(
                UNTIMED, UNTIMED.routines().of(function).graph().loops(), Assumptions.USUAL, Effort.BULK);
        Map<FoundLoop, LoopWork.Trips> weights = new LinkedHashMap<>();
        for (FoundLoop loop : UNTIMED.routines().of(function).graph().loops()) {
            LoopWork.Trips trips = work.of(loop).trips();
            if (trips != null && trips.factor() > 0) {
                weights.put(loop, trips);
            }
        }
        return weights;
    }

    /** The elements of 4 bytes that an iteration loads, leaving out the stack. */
    private static double loaded(FoundLoop loop) {
        Routines.Routine routine = UNTIMED.routines().of(loop.function());
        return loop.blocks().stream()
                        .flatMap(block -> routine.code(block).stream())
                        .flatMap(each -> each.operation().accesses().stream())
                        .filter(access -> access.reads() && !access.uses(4))
                        .mapToInt(Operation.Access::bytes)
                        .sum()
                / 4.0;
    }

    @ParameterizedTest
    @CsvSource({"-O1", "-O2 -fno-tree-vectorize", "-O3", "-O3 -mavx2", "-O2 -funroll-loops", "-O3 -mavx2 -funroll-loops"
    })
    void tripsTimesElementsAreTheCountOfTheSource(String flags) {
        Path object = GateTest.compile(folder.resolve("counts.o"), "counts.c", flags + " -c");
        Map<String, String> found = new TreeMap<>();
        GateTest.read(object).functions().forEach(function -> {
            Map<String, Double> elements = new TreeMap<>();
            weights(function).forEach((loop, trips) -> {
                // A vector of structs is loaded whole, so there the stride says how many an iteration takes.
                double each = function.name().equals("of_structs") ? stride(loop) / 12.0 : loaded(loop);
                elements.merge(trips.count(), trips.factor() * each, Double::sum);
            });
            found.put(function.name(), elements.toString());
        });
        assertThat(found)
                .isEqualTo(Map.of(
                        "may_overlap", "{r2=1.0}",
                        "of_structs", "{r6=1.0}",
                        "in_a_struct", "{[r7+8]=1.0}",
                        "downwards", "{r6=1.0}",
                        "in_a_range", "{(r2-r6)=1.0}",
                        "constant", "{=4096.0}",
                        "twice", "{r6=2.0}",
                        "by_rows", "{r2*r6=1.0}",
                        "by_columns", "{r2*r6=1.0}",
                        "by_rows_of_ints", "{r2*r6=1.0}"));
    }

    @Test
    void someOfAFunctionsLoopsAddUpToNoWork() {
        FoundLoop first = ScriptedLoops.loop("f: mov %rsi, %rcx; 1: dec %rcx; jne 1b; 2: dec %rsi; jne 2b; ret");
        assertThat(weights(first.function())).hasSize(2);
        assertThat(new FunctionWork(UNTIMED, List.of(first), Assumptions.USUAL, Effort.BULK)
                        .of(first)
                        .trips())
                .isNull();
    }

    private static long stride(FoundLoop loop) {
        return UNTIMED.preparer().prepare(loop, Assumptions.USUAL, Effort.BULK, 0).state().walks().stream()
                .mapToLong(Streams.Walk::stride)
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "the figure of a nest holds a short inner loop | 1: xor %ecx, %ecx; 2: add (%rdi,%rcx,8), %rax; inc %rcx; cmp $5, %rcx; jne 2b; add $40, %rdi; dec %rsi; jne 1b; ret | 0:1.0*r6",
                "but not a long one | 1: xor %ecx, %ecx; 2: add (%rdi,%rcx,8), %rax; inc %rcx; cmp $5000, %rcx; jne 2b; dec %rsi; jne 1b; ret | 1:5000.0*r6",
                "a count on the stack | mov %rsi, -8(%rsp); 1: imul %rax, %rax; subq $2, -8(%rsp); jg 1b; ret | 0:0.5*r6",
                "an early exit | 1: cmpb $0, (%rdi); je 2f; inc %rdi; dec %rsi; jne 1b; 2: ret | 0:1.0*r6",
                "two modes | test $1, %dl; je 2f; 1: dec %rsi; jne 1b; ret; 2: sub $4, %rsi; jne 2b; ret | '0:1.0*r6 if AND(r2,1)<>0, 0:0.25*r6 if AND(r2,1)=0'",
                "a count that data gives | 1: inc %rdi; cmpb $0, (%rdi); jne 1b; ret | ''",
                "a count that a call gives | call g; 1: dec %rax; jne 1b; ret | ''",
                "a triangle | 1: mov %rsi, %rcx; 2: dec %rcx; jne 2b; dec %rsi; jne 1b; ret | ''",
                "an inner loop that data skips | 1: cmpb $0, (%rdi); je 3f; mov %rdx, %rcx; 2: dec %rcx; jne 2b; 3: inc %rdi; dec %rsi; jne 1b; ret | ''",
                "a loop for each order of two pointers | cmp %rsi, %rdi; ja 2f; 1: mov (%rsi), %al; mov %al, (%rdi); dec %rdx; jne 1b; ret; 2: mov (%rsi), %al; mov %al, (%rdi); dec %rdx; jne 2b; ret | ''"
            })
    void workIsDerivedOrLeftUnknown(String shape, String code, String expected) {
        assertThat(weights(ScriptedLoops.loop("f: " + code).function()).entrySet().stream()
                        .map(each ->
                                each.getKey().depth() + ":" + each.getValue().factor() + "*"
                                        + each.getValue().count())
                        .collect(Collectors.joining(", ")))
                .as(shape)
                .isEqualTo(expected);
    }
}
