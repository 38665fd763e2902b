package dev.exegete.counters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Llvm;
import dev.exegete.scheduling.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EventsTest {
    private static final EventNames NAMES = new EventNames(Map.of("UOPS_ISSUED:ANY", "0x010e"));

    @ParameterizedTest
    @CsvSource({
        "cycles, 0, 0",
        "Instructions, 0, 1",
        "page-faults, 1, 2",
        "r01c2, 4, 0x1c2",
        "0x80a1, 4, 0x80a1",
        "uops_issued.any, 4, 0x10e",
        "instructions-retired, 0, 1",
        "l1d-cache-load-misses, 3, 0x10000",
        "l1d-cache-store-misses, 3, 0x10100",
        "l1i-cache-load-misses, 3, 0x10001",
        "data-tlb-load-misses, 3, 0x10003",
        "data-tlb-store-misses, 3, 0x10103",
        "instruction-tlb-load-misses, 3, 0x10004",
        "branch-prediction-misses, 0, 5"
    })
    void namesGiveTheKernelsNumbers(String name, int type, long config) {
        assertThat(NAMES.find(name)).isEqualTo(new Event(name, type, config, 0));
    }

    @Test
    void anUnknownNameGetsTheNearest() {
        assertThatThrownBy(() -> NAMES.find("cycels"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("did you mean cycles");
    }

    @Test
    void onAHybridCpuEachEventNamesItsKindOfCore() {
        Pmu atom = new Pmu("cpu_atom", 10, true, false);
        assertThat(Stream.of("instructions", "r01c2", "page-faults")
                        .map(NAMES::find)
                        .map(atom::place))
                .containsExactly(
                        new Event("instructions", 0, 10L << 32 | 1, 0),
                        new Event("r01c2", 10, 0x1c2, 0),
                        NAMES.find("page-faults"));
    }

    static List<CpuEvents> entries() {
        return CpuEvents.builtIn();
    }

    @ParameterizedTest
    @MethodSource("entries")
    void eachEntryHasItsCodesAndNamesResourcesOfTheModel(CpuEvents entry) {
        assertThat(entry.events())
                .containsKeys(Stream.concat(
                                Stream.of(entry.cycles(), entry.uops(), entry.takenBranches()),
                                entry.ports().stream().flatMap(port -> port.events().stream()))
                        .filter(Objects::nonNull)
                        .toArray(String[]::new));
        try (Llvm llvm = Fixtures.open(
                entry.cpus().getFirst().startsWith("neoverse") ? "aarch64-linux-gnu" : "x86_64-linux-gnu",
                entry.cpus().getFirst())) {
            assertThat(llvm.scheduling().resources().stream().map(Resource::name))
                    .containsAll(entry.ports().stream()
                            .map(CpuEvents.Port::resource)
                            // One event counts these two, for which the model has no group. llvm-exegesis has the same
                            // key.
                            .flatMap(name -> name.equals("ADLPPort05_11")
                                    ? Stream.of("ADLPPort05", "ADLPPort11")
                                    : Stream.of(name))
                            .toList());
        }
    }

    /** libpfm reads its PMU from the environment, so each is asked about in a process of its own. */
    public static void main(String[] names) {
        for (String name : names) {
            try {
                Event event = Libpfm.encode(name, BadInputException::new);
                System.out.println(name + " 0x%04x".formatted(event.config()));
            } catch (BadInputException unknown) {
                System.out.println(name + " " + unknown.getMessage());
            }
        }
    }

    @Test
    void libpfmGivesTheSameCodeForEveryNameThatItKnows() {
        Assumptions.assumeTrue(
                Processes.run(Map.of(), "/sbin/ldconfig", "-p").out().contains("libpfm.so.4"),
                "libpfm4 is not installed");
        Fixtures.needX86Host();
        int checked = 0;
        for (CpuEvents entry :
                entries().stream().filter(each -> each.libpfm() != null).toList()) {
            List<String> command = new ArrayList<>(List.of(
                    System.getProperty("java.home") + "/bin/java",
                    "--enable-native-access=ALL-UNNAMED",
                    "-cp",
                    System.getProperty("java.class.path"),
                    getClass().getName()));
            command.addAll(entry.events().keySet());
            for (String line : Processes.run(Map.of("LIBPFM_FORCE_PMU", entry.libpfm()), command.toArray(String[]::new))
                    .out()
                    .lines()
                    .toList()) {
                String name = line.substring(0, line.indexOf(' '));
                if (!line.contains("libpfm says")) {
                    assertThat(line)
                            .as(entry.libpfm())
                            .isEqualTo(name + " " + entry.events().get(name));
                    checked++;
                }
            }
        }
        assertThat(checked).as("names that libpfm 4.13 knows").isGreaterThanOrEqualTo(90);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        [{"cpus": ["a"], "cycels": "x"}]                   | :1: unknown key 'cycels'
        [{"cpus": ["b"]}]                                  | has no entry whose cpus hold a
        [{"cpus": ["a"], "ports": [{"name": "p0"}]}]       | it lacks resource
        [{"cpus": ["a"]                                    | :1: Unexpected end-of-input
        """)
    void aFaultyDataFileIsNamedWithItsCause(String text, String message, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("events.json"), text);
        assertThatThrownBy(() -> CpuEvents.of("a", file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("events.json", message);
    }

    @Test
    void bigLittleCoresAreAskedByArchitecturalNumber() {
        assertThat(new Pmu("armv8_cortex_a76", 9, true, false).place(Event.CYCLES))
                .isEqualTo(new Event("cycles", 9, 0x11, 0));
    }

    @ParameterizedTest
    @CsvSource({"cpu_core, alderlake, 0x01ae", "cpu_atom, alderlake, 0x00c2", "cpu_lowpower, meteorlake, 0x00c2"})
    void eachKindOfIntelCoreGetsItsOwnCodes(String pmu, String cpu, String uops) {
        CpuEvents entry = CpuEvents.of(new Pmu(pmu, 4, true, false).eventsOf(cpu), null);
        assertThat(entry.events()).containsEntry(entry.uops(), uops);
    }

    @Test
    void pantherLakeHasItsOwnCodeForTakenBranches() {
        CpuEvents entry = CpuEvents.of("pantherlake", null);
        assertThat(entry.events()).containsEntry(entry.takenBranches(), "0xfbc4");
    }
}
