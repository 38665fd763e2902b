package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.binary.FoundLoop;
import dev.exegete.code.AddressSpace;
import dev.exegete.sampling.Effort;
import dev.exegete.semantics.Dependences;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a running program showed reaches the loop that is run alone. */
class SeenDataTest {
    private static final long HEAP = 0x7f00_1234_0000L;

    /** By DWARF number. */
    private static final int RDX = 1;

    private static final int RSI = 4;
    private static final int RDI = 5;
    private static final int R8 = 8;

    private static final String COPY =
            "f:; 1:; movsd (%rsi), %xmm0; addsd %xmm1, %xmm0; movsd %xmm0, (%rdi); add $8, %rsi; add $8, %rdi; dec %rcx; jnz 1b; ret";

    private final LoopBenchmarker benchmarker = ScriptedLoops.benchmarker((_, _) -> 0);

    /** {@code addresses} are by offset. */
    private PreparedLoop prepared(String code, Map<Integer, Long> values, Map<Long, Long> addresses) {
        FoundLoop loop = ScriptedLoops.loop(code);
        List<Long> registers = IntStream.range(0, 16)
                .mapToObj(number -> values.getOrDefault(number, 77L))
                .toList();
        var seen = new SeenIteration(Map.of(), registers, addresses);
        LoopPreparer preparer = benchmarker.preparer();
        Iteration once = preparer.trace(loop, preparer.prologue(loop), SeenData.path(loop, seen), false);
        PreparedLoop prepared =
                preparer.prepare(loop, SeenData.of(once, benchmarker.target().semantics(), seen), Effort.BULK, 0);
        assertThat(prepared.runs()).isTrue();
        return prepared;
    }

    private Anatomy copy(long from, long to) {
        return new Anatomy(prepared(COPY, Map.of(RSI, from, RDI, to), Map.of(0L, from, 8L, to)));
    }

    @Test
    void pointersThatMetMeetAgain() {
        assertThat(copy(HEAP, HEAP + 16).dependences().throughMemory())
                .extracting(Dependences.Edge::distance)
                .containsExactly(2);
        assertThat(copy(HEAP, HEAP + (1 << 20) + 16).dependences().throughMemory())
                .isEmpty();
    }

    @Test
    void eachStreamKeepsItsPlaceInAPage() {
        Anatomy loop = copy(HEAP + 0x13d, HEAP + 0x500_0150);
        assertThat(loop.inductions().uses())
                .extracting(use -> loop.value(use.address()) % AddressSpace.PAGE)
                .containsExactly(0x13dL, 0x150L);
    }

    @Test
    void aStrideIsTheRealOneAndSaysNothingOfTheArguments() {
        PreparedLoop loop = prepared(
                "f:; mov %rdx, %rdi; mov %r9, %rdx; 1:; add (%rdi), %rax; add %rdx, %rdi; dec %rcx; jnz 1b; ret",
                Map.of(RDX, 4096L, RDI, HEAP), Map.of());
        assertThat(loop.state().walks()).extracting(Streams.Walk::stride).containsExactly(4096L);
        assertThat(loop.trials().notes(loop.layout())).isEmpty();
    }

    @Test
    void aHashKeepsItsLookupsTogether() {
        PreparedLoop loop = prepared(
                "f:; movabs $0x9e3779b97f4a7c15, %r8; 1:; inc %rsi; mov %rsi, %rax; imul %r8, %rax; shr $39, %rax; add (%rdi,%rax,8), %rdx; dec %rcx; jnz 1b; ret",
                Map.of(R8, 0x9e3779b97f4a7c15L, RDI, HEAP), Map.of());
        assertThat(loop.trials().notes(loop.layout())).isEmpty();
    }

    @Test
    void aDivisorIsTheRealOne() {
        PreparedLoop loop = prepared(
                "f:; 1:; mov %rcx, %rax; xor %edx, %edx; div %r8; dec %rcx; jnz 1b; ret",
                Map.of(R8, 1_000_003L), Map.of());
        assertThat(loop.state().value(R8).word(0)).isEqualTo(1_000_003L);
    }

    @Test
    void anInnerLoopMakesItsRealTrips() {
        PreparedLoop loop = prepared(
                "f:; 1:; xor %eax, %eax; 2:; imul %rdx, %rdx; inc %rax; cmp %r8, %rax; jne 2b; dec %rcx; jnz 1b; ret",
                Map.of(R8, 5L), Map.of());
        assertThat(loop.iteration().inner())
                .extracting(inner -> inner.trips().orElse(0))
                .containsExactly(5);
    }
}
