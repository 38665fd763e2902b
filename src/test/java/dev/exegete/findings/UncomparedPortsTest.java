package dev.exegete.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Quantity;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import java.util.List;
import org.junit.jupiter.api.Test;

class UncomparedPortsTest {
    private static final String MEMORY = " RSI i_0x1 %noreg i_0x0 %noreg";

    private static PortUsage.Use use(String ports, String resource) {
        return new PortUsage.Use(1, PortGroup.named(ports), resource);
    }

    private static String opcode(String operands, List<PortUsage.Interval> units, PortUsage.Use... uses) {
        var usage =
                new PortUsage(PortUsage.Source.INFERRED, 1.0, null, false, List.of(uses), List.of(), units, List.of());
        return Runs.opcode(operands, List.of(), List.of(), List.of(usage));
    }

    @Test
    void eachOpcodeWithPortsHasAComparisonOrAReason() {
        var divider = new PortUsage.Interval(PortGroup.named("d0"), "Zn3FP1", null, null, "");
        Report report = Records.analysed(Runs.HEADER
                + opcode("MOV64rm RDI" + MEMORY, List.of(), use("p89A", "Zn3Load"))
                + opcode("MOV64mr" + MEMORY + " RDI", List.of(), use("p8A", "Zn3Store"))
                + opcode("VMOVAPSrm XMM1" + MEMORY, List.of(), use("p89", "Zn3Load"))
                + opcode("VDIVPSrr XMM1 XMM2 XMM3", List.of(divider))
                + opcode("MOV64rr RSI RDI", List.of()));
        assertThat(report.opcodes())
                .extracting(
                        OpcodeReport::name,
                        opcode -> opcode.comparisons().stream()
                                .anyMatch(each -> each.subject().quantity() == Quantity.PORT),
                        opcode -> String.join("; ", opcode.portsNotCompared()))
                .containsExactly(
                        tuple("MOV64mr", false, "p8A has 2 of its ports in p89A, but Zn3Store has 0 in Zn3Load"),
                        tuple("MOV64rm", true, ""),
                        tuple(
                                "MOV64rr",
                                false,
                                "it takes no port, and the model gives it none that a measured set stands for"),
                        tuple(
                                "VDIVPSrr",
                                false,
                                "d0 is a unit behind the ports, such as a divider, whose cycles the model charges to Zn3FP1"),
                        tuple("VMOVAPSrm", false, "p89 is nearest to Zn3Load, which stands for p89A"));
    }
}
