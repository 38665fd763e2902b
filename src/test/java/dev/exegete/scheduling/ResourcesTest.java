package dev.exegete.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Fixtures;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.Labels;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcesTest {
    private record Machine(Resources resources, List<SchedClass> classes) {
        /** Every class that is not a variant. */
        static Machine of(String triple, String cpu, Predicate<String> opcodes) {
            try (Llvm llvm = Fixtures.open(triple, cpu)) {
                List<String> names = llvm.tables().opcodeNames();
                List<Inst> insts = IntStream.range(0, names.size())
                        .filter(id -> opcodes.test(names.get(id)))
                        .mapToObj(id -> new Inst(id, 0, List.of()))
                        .toList();
                return new Machine(
                        new Resources(llvm.scheduling().resources()),
                        llvm.schedule(insts).stream()
                                .flatMap(Optional::stream)
                                .distinct()
                                .toList());
            }
        }

        Map<String, Double> pressure() {
            return resources.pressure(resources.declared(classes.getFirst()));
        }
    }

    @Test
    void aGroupsCyclesGoToItsLeastBusyPorts() {
        Map<String, Double> pressure =
                Machine.of("x86_64-linux-gnu", "haswell", "ADD64mr"::equals).pressure();
        assertThat(pressure.keySet()).allMatch(port -> port.startsWith("HWPort"));
        assertThat(pressure.values().stream().map(Labels::cycles))
                .containsExactly("0.25", "0.25", "0.67", "0.67", "1.00", "0.25", "0.25", "0.67");
    }

    @Test
    void theCyclesSpreadAreTheCyclesPutIn() {
        assertThat(Machine.of("x86_64-linux-gnu", "skylake", "RCR8rCL"::equals).pressure().values().stream()
                        .mapToDouble(cycles -> cycles)
                        .sum())
                .isCloseTo(10, within(1e-9));
        Machine skylake = Machine.of("x86_64-linux-gnu", "skylake", _ -> true);
        assertThat(skylake.classes())
                .hasSizeGreaterThan(500)
                .allSatisfy(each -> assertThat(
                                skylake.resources().pressure(skylake.resources().declared(each)).entrySet().stream()
                                        .filter(port -> port.getKey().startsWith("SKLPort"))
                                        .mapToDouble(Map.Entry::getValue)
                                        .sum())
                        .isCloseTo(
                                each.resources().stream()
                                        .filter(use -> use.resource().equals("SKLPortAny"))
                                        .mapToInt(SchedClass.ResourceUse::cycles)
                                        .sum(),
                                within(1e-9)));
    }

    @ParameterizedTest
    @CsvSource({
        "x86_64-linux-gnu, znver3",
        "x86_64-linux-gnu, alderlake",
        "aarch64-linux-gnu, neoverse-v2",
        "riscv64-linux-gnu, sifive-x280"
    })
    void theDeclaredUsesImplyAllThatIsStored(String triple, String cpu) {
        Machine machine = Machine.of(triple, cpu, _ -> true);
        assertThat(machine.classes()).isNotEmpty();
        machine.classes().forEach(each -> {
            List<SchedClass.ResourceUse> declared = machine.resources().declared(each);
            for (SchedClass.ResourceUse stored : each.resources()) {
                int implied = declared.stream()
                        .filter(use -> machine.resources().countsAgainst(use.resource(), stored.resource()))
                        .mapToInt(SchedClass.ResourceUse::cycles)
                        .sum();
                assertThat(implied).as("%s", each).isEqualTo(stored.cycles());
            }
        });
    }

    @Test
    void overlappingGroupsShareEvenlyInAnyOrder() {
        Resources haswell =
                Machine.of("x86_64-linux-gnu", "haswell", _ -> false).resources();
        var uses = List.of(
                new SchedClass.ResourceUse("HWPort01", 2, 0, 1), new SchedClass.ResourceUse("HWPort15", 2, 3, 4));
        assertThat(haswell.pressure(uses).values().stream().map(Labels::cycles))
                .containsExactly("0.67", "0.67", "0.67");
        assertThat(haswell.pressureInOnePass(uses).values()).containsExactly(0.5, 0.75, 0.75);
    }
}
