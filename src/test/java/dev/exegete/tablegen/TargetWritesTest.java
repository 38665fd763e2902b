package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.llvm.Llvm;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class TargetWritesTest {
    private static final Llvm ZEN3 = Fixtures.open("x86_64-linux-gnu", "znver3");
    private static final TargetWrites WRITES = TargetWrites.of(ZEN3);

    private static int id(String opcode) {
        return ZEN3.tables().findOpcode(opcode).orElseThrow();
    }

    private static Optional<String> list(Llvm llvm, TargetWrites writes, String opcode) {
        return writes.listOf(llvm.tables().findOpcode(opcode).orElseThrow())
                .map(list -> String.join(" ", list.operands()));
    }

    @Test
    void anOpcodeThatModelsOverrideStillHasItsList() {
        Fixtures.needLlvm22();
        assertThat(list(ZEN3, WRITES, "ADD64rm")).hasValue("WriteALULd ReadAfterLd");
        assertThat(list(ZEN3, WRITES, "SHL64mi")).hasValue("WriteShiftLd WriteRMW");
        assertThat(list(ZEN3, WRITES, "LEA64r")).hasValue("WriteLEA");
        assertThat(WRITES.isOverridden(id("LEA64r"))).isTrue();
        assertThat(WRITES.isOverridden(id("ADD64rm"))).isFalse();
    }

    @Test
    void anOverrideThatLooksLikeAnotherListDoesNotMislead() {
        Fixtures.needLlvm22();
        assertThat(list(ZEN3, WRITES, "ADDPSrr")).hasValue("WriteFAddX");
        assertThat(list(ZEN3, WRITES, "COPY")).hasValue("");
        assertThat(WRITES.needsInstRw(id("COPY"))).isTrue();
    }

    @Test
    void listsThatNoModelTellsApartAreAllGiven() {
        Fixtures.needLlvm22();
        assertThat(WRITES.listOf(id("MOV64rr"))).isEmpty();
        assertThat(WRITES.candidates(id("MOV64rr")))
                .flatMap(TargetWrites.SchedRw::operands)
                .containsExactlyInAnyOrder("WriteALU", "WriteMove");
    }

    @Test
    void aSequenceIsFoundAndAFoldedLoadIsNone() {
        Fixtures.needLlvm22();
        assertThat(WRITES.sequence("WriteALURMW")).hasValue(List.of("WriteALULd", "WriteRMW"));
        assertThat(WRITES.lists().stream()
                        .flatMap(list -> list.writes().stream())
                        .distinct()
                        .filter(WRITES::mayBeSequence))
                .containsExactlyInAnyOrder(
                        "WriteALURMW",
                        "WriteADCRMW",
                        "WriteBitTestSetImmRMW",
                        "WriteBitTestSetRegRMW",
                        "WriteCMPXCHGRMW",
                        "WriteCopy");
    }

    @Test
    void otherTargetsHaveListsToo() {
        Fixtures.needLlvm22();
        try (Llvm arm = Fixtures.open("aarch64-linux-gnu", "neoverse-n1");
                Llvm riscv = Fixtures.open("riscv64-linux-gnu", "sifive-p670")) {
            TargetWrites ofArm = TargetWrites.of(arm);
            assertThat(list(arm, ofArm, "MADDXrrr")).hasValue("WriteIM64 ReadIM ReadIM ReadIMA");
            assertThat(ofArm.sequence("WriteSTX")).hasValue(List.of("WriteST", "WriteLD"));
            assertThat(list(riscv, TargetWrites.of(riscv), "MUL")).hasValue("WriteIMul ReadIMul ReadIMul");
        }
    }

    @Test
    void withoutNamesNothingIsClaimed() {
        Assumptions.assumeFalse(WRITES.hasNames(), "this LLVM keeps the names of classes");
        assertThat(WRITES.candidates(id("LEA64r"))).isEmpty();
        assertThat(WRITES.isOverridden(id("LEA64r"))).isFalse();
        assertThat(WRITES.mayBeSequence("WriteALURMW")).isFalse();
    }
}
