package dev.exegete.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoubtfulPortsTest {
    private static final PortMap MAP = PortMap.of(
            6,
            6,
            List.of(
                    set("p03", PortMap.Access.NONE),
                    set("p1", PortMap.Access.NONE),
                    set("pD", PortMap.Access.NONE),
                    set("p89A", PortMap.Access.LOAD),
                    set("p8A", PortMap.Access.STORE),
                    set("p7", PortMap.Access.NONE).refutedBy("it is too wide")),
            List.of());

    private static PortMap.PortSet set(String ports, PortMap.Access access) {
        return new PortMap.PortSet(PortGroup.named(ports), "NOOP", access, null, Collections.nCopies(6, 0.0), null);
    }

    private static PortUsage usage(double uops, String spelling, PortUsage.Caveat... caveats) {
        Map<String, String> resources = Map.of("p03", "Zn3ALU03", "p1", "Zn3ALU1");
        List<PortUsage.Use> uses = Stream.of(spelling.split("\\+"))
                .map(use -> use.split("\\*"))
                .map(use -> new PortUsage.Use(Integer.parseInt(use[0]), PortGroup.named(use[1]), resources.get(use[1])))
                .toList();
        var held = new PortUsage.Span(4, 4, 4);
        List<PortUsage.Interval> intervals = uses.stream()
                .map(use -> new PortUsage.Interval(use.ports(), use.resource(), held, held, "a burst"))
                .toList();
        return new PortUsage(
                PortUsage.Source.INFERRED, uops, uops, false, uses, List.of(caveats), intervals, List.of());
    }

    private static Report branch(double throughput, PortUsage usage) {
        var rate = new OpcodeResult.Throughput("", null, Runs.exact(throughput));
        return Records.analysed(
                Runs.HEADER + Runs.opcode("JCC_1 i_0x2 i_0x4", List.of(rate), List.of(), List.of(usage)));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1*p03+1*p1, NONE, false",
        "2, 1*p03+1*p1, NONE, true",
        "1, 3*p1, NONE, true",
        "1, 1*p03+1*p89A, LOAD, true",
        "1, 1*p03+1*p1+1*p89A, LOAD, false",
        "1, 1*p03+1*pD+1*p89A+1*p8A, BOTH, true",
        "1, 1*p03+1*p1+1*pD+1*p89A+1*p8A, BOTH, false",
        "0, 1*p1, NONE, false"
    })
    void aUopTakesOneSetBesideThoseOfItsLoadAndStore(
            double uops, String spelling, PortMap.Access access, boolean stands) {
        PortUsage usage = usage(uops, spelling);
        assertThat(List.of(usage.asEvidence(MAP, access), usage.asEvidence(null, access)))
                .extracting(PortUsage::hasPorts, each -> each.uops() != null)
                .containsOnly(tuple(stands, stands));
    }

    @Test
    void aRefutedSetIsNoEvidence() {
        PortUsage evidence = usage(1, "1*p7").asEvidence(MAP, PortMap.Access.NONE);
        assertThat(evidence.uses()).isEmpty();
        assertThat(evidence.notes()).containsExactly("the ports 1*p7 count as unknown: p7 failed the self-check");
    }

    @Test
    void portsInDoubtMakeNoFinding() {
        assertThat(branch(0.5, usage(1, "1*p1")).findings()).hasSize(1);
        assertThat(List.of(
                        usage(1, "1*p1", PortUsage.Caveat.INCOMPLETE),
                        usage(1, "1*p1", PortUsage.Caveat.NEAREST_FIT),
                        usage(1, "1*p03+1*p1")))
                .allSatisfy(usage -> {
                    Report report = branch(0.5, usage);
                    assertThat(report.findings()).isEmpty();
                });
    }

    @Test
    void aFindingOnAnotherFigureCitesTheDoubtAndLeavesThePortsAlone() {
        Report report = branch(2, usage(1, "1*p1", PortUsage.Caveat.INCOMPLETE));
        String doubt = "JCC_1: the ports 1*p1 count as unknown: some readings are missing";
        Finding finding = report.findings().getFirst();
        assertThat(finding.behaviours().getFirst().doubts()).containsExactly(doubt);
        assertThat(finding.tablegen()).isEmpty();
        assertThat(Summary.of(report, 1)).contains(doubt);
    }
}
