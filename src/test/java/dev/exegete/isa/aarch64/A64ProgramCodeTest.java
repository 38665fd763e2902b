package dev.exegete.isa.aarch64;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.ReplayCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Translated and replayed code, run under qemu-user beside the code that it came from. */
class A64ProgramCodeTest {
    private static final ProgramCode CODE = new A64ProgramCode();
    private static final TraceCode TRACING = CODE.tracing(Image.DATA);
    private static final long COUNTERS = Image.FREE;
    private static final long TRANSLATIONS = Image.FREE + 0x10000;
    private static final long LOG = Image.FREE + 0x80000;
    private static final long THREAD = Image.CELLS + 512;

    /** Ten trips, from its fourth instruction on, through every kind of branch and of address that depends on its place. */
    private static final String MIXED = """
            mov x19, #0; mov x20, #0x4000; movk x20, #0x40, lsl 16
            1: cmp x19, #4; tbz x19, #0, 2f; add x21, x21, #3
            2: b.lo 3f; add x22, x22, x19
            3: cbz x19, 4f; bl 7f
            4: adr x0, 8f; blr x0; adr x1, 5f; br x1; brk #1
            5: adr x2, 8f; paciza x2; blraaz x2; xpaci x2
            ldr x3, 9f; ldr w4, 9f; ldrsw x5, 9f; ldr q1, 9f; ldr s2, 9f; ldr d3, 9f; prfm pldl1keep, 9f
            stp q1, q2, [x20, #32]; str d3, [x20, #64]; .inst 0xd0000006
            mrs x7, tpidr_el0; str x19, [x7, x19, lsl 3]
            6: ldaxr x9, [x20]; add x9, x9, x19; stlxr w10, x9, [x20]; cbnz w10, 6b
            add x11, x20, #16; 6: ldxp x12, x13, [x11]; add x13, x13, #5; stxp w14, x13, x12, [x11]; cbnz w14, 6b
            add x19, x19, #1; cmp x19, #10; b.ne 1b
            brk #0
            7: paciasp; stp x29, x30, [sp, #-16]!; bl 8f; ldp x29, x30, [sp], #16; retaa
            8: adc x23, x23, x19; ret
            9: .quad 0x1122334485667788, 0x99aabbccddeeff00
            """;

    private static Llvm llvm;

    @TempDir
    Path folder;

    @BeforeAll
    static void open() {
        llvm = Fixtures.open("aarch64-linux-gnu", "neoverse-v2");
    }

    @AfterAll
    static void close() {
        llvm.close();
    }

    /** A block starts at each instruction, and has that number. Gives them by their translations. */
    private static NavigableMap<Long, TraceCode.Block> translate(Image image, boolean logging) {
        NavigableMap<Long, TraceCode.Block> blocks = new TreeMap<>();
        Map<Long, Long> translations = new HashMap<>();
        long at = TRANSLATIONS;
        for (int nth = 0; nth < image.program.size() / 4; nth++) {
            long address = Image.PROGRAM + 4L * nth;
            TraceCode.Block block = TRACING.translate(
                    image.read(address, TraceCode.LONGEST_BLOCK),
                    address,
                    at,
                    place -> place == Image.PROGRAM + 12,
                    logging ? new TraceCode.Logging(nth) : new TraceCode.Counting(COUNTERS + 16L * nth));
            image.write(at, block.code());
            TRACING.remember(address, at, nth).forEach(image::write);
            blocks.put(at, block);
            translations.put(address, at);
            at += block.code().size();
        }
        blocks.values().stream()
                .flatMap(block -> block.exits().stream())
                .filter(exit -> translations.containsKey(exit.target()))
                .forEach(exit -> image.write(exit.slot(), TRACING.jump(exit.slot(), translations.get(exit.target()))));
        image.write(TRACING.lookupAt(), TRACING.lookup());
        image.write(TRACING.logPointer(), LOG);
        TRACING.start(THREAD).forEach(image::write);
        return blocks;
    }

    private static List<Long> state(Image image) {
        List<Long> state = new ArrayList<>(CODE.threads().sampled(image.registers));
        state.set(A64ThreadCode.PC, image.registers[A64ThreadCode.PC + 1] >>> 28);
        return state;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTranslationLeavesWhatTheProgramDoes(boolean logging) throws Exception {
        var plain = new Image(llvm, MIXED);
        plain.run(Image.PROGRAM, THREAD, folder);
        assertThat(plain.registers[19]).isEqualTo(10);
        var translated = new Image(llvm, MIXED);
        translate(translated, logging);
        translated.run(TRANSLATIONS, THREAD, folder);
        assertThat(state(translated)).isEqualTo(state(plain));
        assertThat(translated.read(Image.CELLS, Image.CELL_BYTES)).isEqualTo(plain.read(Image.CELLS, Image.CELL_BYTES));
        assertThat(List.of(translated.word(COUNTERS + 3 * 16), translated.word(COUNTERS + 3 * 16 + 8)))
                .containsOnly(logging ? 0L : 5L);
    }

    @Test
    void aGuardTrapsAtItsSampleAlone() throws Exception {
        String text = "mov x0, #0; mov x1, #0; nop; 1: add x0, x0, #1; and x1, x0, #3; cmp x0, #50; b.ne 1b; brk #0";
        var plain = new Image(llvm, text);
        plain.run(Image.PROGRAM, THREAD, folder);
        List<Long> end = CODE.threads().sampled(plain.registers);
        List<Long> sample = new ArrayList<>(end);
        sample.set(0, 18L);
        var image = new Image(llvm, text);
        long head = List.copyOf(translate(image, false).keySet()).get(3);
        // Tests of X1 come first, and pass on every fourth trip.
        List<Long> unlike = new ArrayList<>(sample);
        unlike.set(1, 0L);
        image.write(Image.NEAR, TRACING.guard(sample, unlike, Image.NEAR, head + 4));
        image.write(head, TRACING.jump(head, Image.NEAR + TRACING.trapBytes()));
        image.run(TRANSLATIONS, THREAD, folder);
        assertThat(CODE.threads().trap(image.registers)).isEqualTo(Image.NEAR);
        assertThat(CODE.threads().sampled(image.registers).subList(0, 32)).isEqualTo(sample.subList(0, 32));
        assertThat(image.word(COUNTERS + 3 * 16 + 8)).isEqualTo(18);
    }

    @Test
    void anUnknownTargetTrapsWithTheProgramsRegisters() throws Exception {
        var image = new Image(llvm, "mov x2, #0x7000; br x2");
        translate(image, false);
        image.run(TRANSLATIONS, THREAD, folder);
        assertThat(CODE.threads().trap(image.registers))
                .isEqualTo(TRACING.lookupAt() + TRACING.lookup().size() - 4);
        assertThat(image.word(TRACING.missedTarget())).isEqualTo(0x7000);
        assertThat(image.registers).startsWith(100, 101, 0x7000, 103);
    }

    /** Each with its distance from X1, its bytes, and whether it reads or writes. X0 is 3, and W2 is -2. */
    private static final String ACCESSES = """
            ldr x5, [x1, #24] | 24 8 r
            strb w5, [x1, #7] | 7 1 w
            ldrsh x5, [x1, #-6]! | -6 2 r
            str q0, [x1], #32 | 0 16 w
            ldur s0, [x1, #-3] | -3 4 r
            ldr q0, [x1, x0, lsl 4] | 48 16 r
            str w5, [x1, w2, sxtw 2] | -8 4 w
            ldrsw x5, [x1, x0] | 3 4 r
            stp x5, x6, [x1, #-32]! | -32 16 w
            ldp w5, w6, [x1], #16 | 0 8 r
            ldpsw x5, x6, [x1, #12] | 12 8 r
            stp q0, q1, [x1, #64] | 64 32 w
            ldar w5, [x1] | 0 4 r
            stlrh w5, [x1] | 0 2 w
            ldxp x5, x6, [x1] | 0 16 r
            casal x5, x6, [x1] | 0 8 w
            casp x4, x5, x6, x7, [x1] | 0 16 w
            ldaddal w5, w6, [x1] | 0 4 w
            ldapr x5, [x1] | 0 8 r
            stlur w5, [x1, #-4] | -4 4 w
            ld1 {v0.16b}, [x1], x0 | 0 16 r
            st1 {v0.8b-v2.8b}, [x1] | 0 24 w
            ld2 {v0.4s, v1.4s}, [x1] | 0 32 r
            st4 {v0.2d-v3.2d}, [x1] | 0 64 w
            st3 {v0.h-v2.h}[1], [x1] | 0 6 w
            ld1 {v0.d}[1], [x1] | 0 8 r
            ld2r {v0.4s, v1.4s}, [x1] | 0 8 r
            dc zva, x1 | 0 64 w
            ld1w z0.s, p0/z, [x1, x0, lsl 2] | 12 32 r
            ld1b z0.d, p0/z, [x1, #-2, mul vl] | -8 4 r
            ld1sh z0.s, p0/z, [x1, #1, mul vl] | 16 16 r
            st1h z0.d, p0, [x1, #3, mul vl] | 24 8 w
            st1d z0.d, p0, [x1, x0, lsl 3] | 24 32 w
            ld3w {z0.s-z2.s}, p0/z, [x1, #3, mul vl] | 96 96 r
            st2b {z0.b, z1.b}, p0, [x1, x0] | 3 64 w
            stnt1w z0.s, p0, [x1, #1, mul vl] | 32 32 w
            str z0, [x1, #-9, mul vl] | -288 32 w
            """;

    @Test
    void eachAccessIsLoggedWithItsAddressAndSize() throws Exception {
        List<String[]> cases = ACCESSES.lines().map(line -> line.split(" \\| ")).toList();
        var image = new Image(
                llvm,
                cases.stream()
                        .map(each -> "mov x1, x20; " + each[0] + "\n")
                        .collect(Collectors.joining("", "ptrue p0.b; mov x0, #3; mov w2, #-2\n", "brk #0")));
        image.registers[20] = Image.CELLS + 1024;
        long middle = image.registers[20];
        List<TraceCode.Access> accesses =
                List.copyOf(translate(image, true).values()).get(3).accesses();
        image.run(TRANSLATIONS, THREAD, folder);
        List<String> logged = new ArrayList<>();
        long word = LOG + 2 * Long.BYTES;
        for (TraceCode.Access access : accesses) {
            long bytes = access.bytes() * (access.repeated() ? image.word(word + Long.BYTES) : 1);
            logged.add(image.word(word) - middle + " " + bytes + (access.writes() ? " w" : " r"));
            word += access.repeated() ? 2 * Long.BYTES : Long.BYTES;
        }
        assertThat(logged).isEqualTo(cases.stream().map(each -> each[1]).toList());
        assertThat(image.word(TRACING.logPointer())).isEqualTo(word);
    }

    /** Its state is in the flags, a vector, a line of memory and X16. {@code change} adds to the vector and reads it into X5. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true | add v7.2d, v7.2d, v6.2d; mov x5, v7.d[1]",
                "false | add z7.d, z7.d, #1; lastb x5, p2, z7.d; eor p3.b, p2/z, p3.b, p2.b; cntp x6, p2, p3.d"
            })
    void aReplayGoesOnFromEachSavedState(boolean hasFreeRegister, String change) throws Exception {
        var image = new Image(llvm, """
                mov x0, #1; dup v6.2d, x0; ptrue p2.d
                1: adc x16, x16, x16; %s
                ldr x3, [x20]; add x3, x3, #1; str x3, [x20]
                ldr x4, [x20, #64]; add x4, x4, #1; str x4, [x20, #64]; mov x4, #0
                adr x7, 1b; bl 2f; cbz x3, 2f; lsl x8, x3, #63; cmp x8, #1; b 1b
                2: ret
                """.formatted(change));
        long head = Image.PROGRAM + 12;
        Bytes around = image.program.slice(12, image.program.size() - 4);
        int used = translate(new Image(llvm, change + "; brk #0"), true)
                        .firstEntry()
                        .getValue()
                        .registers()
                | 1 << 20;
        ReplayCode code = CODE.replaying(Image.DATA);
        assertThat(code.canDivert(around)).isTrue();
        ReplayCode.Diversion diversion =
                code.divert(around, head, head, Image.NEAR, hasFreeRegister ? used : used | -1 >>> 1);
        assertThat(diversion.counter().isPresent()).isEqualTo(hasFreeRegister);
        diversion.patches().forEach(image::write);
        image.registers[20] = Image.CELLS;
        code.start(image.registers, diversion).forEach(image::write);

        long none = LOG;
        long restore = LOG + 64;
        long lines = LOG + 128;
        image.write(restore, Image.CELLS + 4096, Image.CELLS);
        image.write(lines, Image.CELLS, Image.CELLS + 64);
        long steps = Image.DATA + ReplayCode.STEPS_OFFSET;
        image.write(steps + 64, 7, code.state(0), code.state(1), none, lines, none);
        image.write(steps + 128, 3, code.state(0), code.state(2), restore, none, lines);
        image.write(steps + 192, 0, code.state(0), code.state(1), none, none, none);
        image.write(steps + 256, 4, code.state(2), code.state(1), none, none, none);
        image.write(steps + 320, -1);
        image.run(Image.PROGRAM, THREAD, folder);

        assertThat(image.word(Image.CELLS)).isEqualTo(7);
        assertThat(image.word(Image.CELLS + 64)).isEqualTo(14);
        assertThat(image.word(code.state(1) + 5 * Long.BYTES)).isEqualTo(7);
        assertThat(image.word(code.state(1) + 7 * Long.BYTES)).isEqualTo(head);
        int digest = ReplayCode.Word.DIGEST.offset;
        assertThat(image.word(steps + 256 + digest))
                .isEqualTo(image.word(steps + 64 + digest))
                .isNotEqualTo(image.word(steps + 128 + digest));
        assertThat(image.word(steps + 192 + ReplayCode.Word.TICKS.offset)).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bti c", "bti j", "paciasp", "pacibsp", "1: cbz x0, 1b", "1: ldr x0, 1b"})
    void aBlockThatMustStartAsItDoesIsNotDiverted(String first) {
        assertThat(CODE.replaying(Image.DATA).canDivert(new Image(llvm, first).program))
                .isFalse();
    }

    @Test
    void norIsOneThatAnInterruptRepeats() {
        assertThat(CODE.replaying(Image.DATA).canDivert(new Image(llvm, "nop; ldaxr x0, [x1]").program))
                .isFalse();
    }

    @Test
    void storesAreFoundButForThoseToTheStack() {
        Bytes code =
                new Image(llvm, "str x0, [x1, x2, lsl 3]; stp x0, x1, [sp]; ldr x0, [x3]; strb w0, [x4, #9]").program;
        assertThat(CODE.stores(code))
                .containsExactlyInAnyOrder(new ProgramCode.Store(1, 2, 8, 0), new ProgramCode.Store(4, -1, 1, 9));
    }
}
