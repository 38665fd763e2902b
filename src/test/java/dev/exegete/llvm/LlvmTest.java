package dev.exegete.llvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Fixtures;
import dev.exegete.scheduling.SchedClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LlvmTest {
    private static Llvm zen;

    @BeforeAll
    static void open() {
        zen = Fixtures.open("x86_64-linux-gnu", "znver3");
    }

    @AfterAll
    static void close() {
        zen.close();
    }

    private static Inst inst(String opcode, String... registers) {
        return new Inst(
                Fixtures.opcode(zen, opcode).id(),
                0,
                Arrays.stream(registers).<Operand>map(zen.tables()::register).toList());
    }

    @Test
    void describesTiedAndImplicitOperands() {
        Opcode imul = Fixtures.opcode(zen, "IMUL64rr");
        assertThat(imul.outputs()).isEqualTo(1);
        assertThat(imul.operands().get(1)).isEqualTo(new Opcode.OperandType.Tied(0));
        assertThat(imul.implicitWrites()).extracting(Register::name).containsExactly("EFLAGS");
        assertThat(Fixtures.opcode(zen, "MOV64rm").traits()).containsExactly(Opcode.Trait.LOADS);
    }

    @Test
    void knowsWhichRegistersShareStorage() {
        Tables tables = zen.tables();
        assertThat(tables.register("AL").overlaps(tables.register("RAX"))).isTrue();
        assertThat(tables.register("AL").overlaps(tables.register("AH"))).isFalse();
    }

    @Test
    void encodesTheOpcodeAskedForAndDecodesItAgain() {
        List<Encoding> both =
                zen.encode(List.of(inst("ADD64rr", "RAX", "RAX", "RBX"), inst("ADD64rr_REV", "RAX", "RAX", "RBX")));
        assertThat(both)
                .containsExactly(
                        new Encoding.Encoded(Bytes.ofHex("4801d8"), "addq %rbx, %rax"),
                        new Encoding.Encoded(Bytes.ofHex("4803c3"), "addq %rbx, %rax"));
        assertThat(zen.decode(Bytes.ofHex("4801d8ff")))
                .extracting(Decoded::inst)
                .containsExactly(inst("ADD64rr", "RAX", "RAX", "RBX"));
    }

    @Test
    void readsTheIntegerMultiplierFromTheModel() {
        SchedClass imul = zen.schedule(List.of(inst("IMUL64rr", "RAX", "RAX", "RBX")))
                .getFirst()
                .orElseThrow();
        assertThat(imul.latency()).hasValue(3);
        assertThat(imul.inverseThroughput()).isEqualTo(1);
        assertThat(imul.resources())
                .extracting(SchedClass.ResourceUse::resource)
                .contains("Zn3ALU1")
                .noneMatch(name -> name.contains("FP"));
    }

    @Test
    void resolvesVariantClassesOnTheOperands() {
        var classes = zen.schedule(List.of(inst("XOR32rr", "EAX", "EAX", "EAX"), inst("XOR32rr", "EAX", "EAX", "EBX")));
        assertThat(classes)
                .extracting(found -> found.orElseThrow().latency().orElseThrow())
                .containsExactly(0, 1);
    }

    @Test
    void anInstructionThatCrashesLlvmCostsOnlyItself() {
        Inst good = inst("ADD64rr", "RAX", "RAX", "RBX");
        List<Encoding> encodings = zen.encode(List.of(good, new Inst(Integer.MIN_VALUE >>> 2, 0, List.of()), good));
        assertThat(encodings)
                .hasExactlyElementsOfTypes(Encoding.Encoded.class, Encoding.Refused.class, Encoding.Encoded.class);
    }

    @Test
    void theHostsTripleDoesNotNameLlvmsPackager() {
        assertThat(zen.host().triple()).contains("-linux").doesNotContain("conda");
    }

    static Stream<String> hostileText() {
        return Stream.of(
                ".long " + "(".repeat(2_000_000), ".fill 4000000000, 8, 1", ".rept 2000000000\nnop\n.endr", ".abort");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("hostileText")
    void textThatKillsLlvmIsAnErrorAndTheNextRequestWorks(String text) {
        assertThatThrownBy(() -> zen.assemble(text, 0, null)).isInstanceOf(LlvmException.class);
        assertThat(zen.assemble("nop", 0, null).text()).isEqualTo(Bytes.ofHex("90"));
    }

    @Test
    void printingFromAssemblyDoesNotDisturbTheReplies() {
        assertThat(zen.assemble(".print \"hello\"\nnop", 0, null).text()).isEqualTo(Bytes.ofHex("90"));
    }

    @Test
    void anErrorInsideARepeatHasALineOfTheText() {
        assertThatThrownBy(() -> zen.assemble("nop\n.rept 2\nfrob\n.endr", 0, null))
                .isInstanceOfSatisfying(
                        LlvmException.class, error -> assertThat(error.line()).hasValue(2))
                .hasMessageContaining("frob");
    }

    @Test
    void assemblyOpensFilesOnlyWhenAllowed(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("part.s"), "nop\n");
        String hidden = ".irp word, include\n.\\word \"" + folder.resolve("part.s") + "\"\n.endr";
        assertThatThrownBy(() -> zen.assemble(hidden, 0, null)).isInstanceOf(LlvmException.class);
        assertThat(zen.assemble(hidden, 0, folder).text()).isEqualTo(Bytes.ofHex("90"));
    }

    @Test
    void aCpuWithoutAModelHasNoClasses() {
        try (Llvm bare = Fixtures.open("riscv64-linux-gnu", "generic-rv64")) {
            assertThat(bare.tables().issueWidth()).isEmpty();
            assertThat(bare.schedule(
                            List.of(new Inst(Fixtures.opcode(bare, "ADD").id(), 0, List.of()))))
                    .containsExactly(Optional.empty());
        }
    }

    @Test
    void readsEveryKindOfOperandThatLlvmExegesisWrites() {
        Inst inst = Fixtures.WIDE.read("ADD64ri8 R8 %noreg i_0xffffffffffffffff i_0x-2 f_0x1.8p+0");
        assertThat(inst.operands())
                .containsExactly(
                        Fixtures.WIDE.tables().register("R8"),
                        Register.NONE,
                        new Operand.Immediate(-1),
                        new Operand.Immediate(-2),
                        new Operand.FloatingPoint(1.5));
        assertThat(Fixtures.WIDE.spell(inst)).isEqualTo("ADD64ri8 R8 %noreg i_0x-1 i_0x-2 f_0x1.8p0");
        assertThatThrownBy(() -> Fixtures.WIDE.read("ADD64ri8 i_1")).hasMessage("unknown operand i_1");
        assertThatThrownBy(() -> Fixtures.WIDE.read("NEWER R8")).hasMessage("unknown opcode NEWER");
    }

    @Test
    void codeThatRunsHereHasThisMachinesFeaturesUnderAnyModel() {
        Fixtures.needX86Host();
        Subtarget old = new Subtarget(null, "k8", List.of());
        try (Llvm here = Llvm.open(Fixtures.BRIDGE, old, true);
                Llvm elsewhere = Llvm.open(Fixtures.BRIDGE, old)) {
            assertThat(here.tables().enabledFeatures()).contains("sse4.2");
            assertThat(elsewhere.tables().enabledFeatures()).doesNotContain("sse4.2");
        }
    }
}
