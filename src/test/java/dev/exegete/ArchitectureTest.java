package dev.exegete;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.exegete.engine.Machine;
import dev.exegete.exegesis.ExegesisCommand;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.exegete");

    /** Each package may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "failure",
            "scheduling",
            "measurement",
            "format",
            "llvm",
            "analysis",
            "modelling",
            "page",
            "code",
            "isa",
            "prediction",
            "input",
            "snippet",
            "counters",
            "harness",
            "run",
            "sampling",
            "benchmark",
            "ports",
            "microarch",
            "loops",
            "jobs",
            "engine",
            "api",
            "cli",
            "exegesis",
            "launch");

    @Test
    void dependenciesPointOneWay() {
        assertThat(CODE.stream()
                        .map(type -> type.getPackageName().split("\\.")[2])
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(LAYERS);
        for (int layer = 0; layer < LAYERS.size() - 1; layer++) {
            String[] later = LAYERS.stream()
                    .skip(layer + 1)
                    .map(name -> "dev.exegete." + name + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage("dev.exegete." + LAYERS.get(layer) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(later)
                    .check(CODE);
        }
    }

    @Test
    void onlyTheWiringKnowsAnInstructionSet() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.exegete.isa.*")
                .and()
                .doNotHaveSimpleName("Targets")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.exegete.isa.*", "com.github.icedland..")
                .check(CODE);
        slices().matching("dev.exegete.isa.(*)")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(
                        DescribedPredicate.alwaysTrue(), JavaClass.Predicates.resideInAPackage("dev.exegete.isa.risc"))
                .check(CODE);
    }

    @Test
    void onlyAFrontEndHoldsAMachine() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.exegete.engine", "dev.exegete.api", "dev.exegete.cli", "dev.exegete.launch")
                .and()
                .doNotBelongToAnyOf(ExegesisCommand.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Machine.class)
                .check(CODE);
    }

    @Test
    void measurementsDoNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.exegete.measurement")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.nio..")
                .check(CODE);
    }

    @Test
    void onlyTheCommandLinePrints() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.exegete.cli")
                .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
                .check(CODE);
    }

    @Test
    void onlyTheBridgeAndTheRunnerStartProcesses() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.exegete.llvm", "dev.exegete.run")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ProcessBuilder.class)
                .check(CODE);
    }

    @Test
    void theApiShowsNoInternalType() {
        Stream<JavaClass> shown = CODE.stream()
                .filter(type -> type.getPackageName().equals("dev.exegete.api"))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(unit -> unit.getAllInvolvedRawTypes().stream());
        assertThat(shown.map(JavaClass::getPackageName).filter(name -> name.startsWith("dev.")))
                .containsOnly("dev.exegete.api");
    }
}
