package dev.exegete;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.icedland.iced.x86.Mnemonic;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.exegete.engine.Machine;
import dev.exegete.exegesis.ExegesisCommand;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.StringEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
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
            "tablegen",
            "analysis",
            "findings",
            "changes",
            "modelgen",
            "page",
            "code",
            "semantics",
            "isa",
            "binary",
            "input",
            "snippet",
            "counters",
            "harness",
            "prediction",
            "run",
            "sampling",
            "benchmark",
            "ports",
            "microarch",
            "loops",
            "linux",
            "profile",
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
    void portsHaveThreePartsThatPointOneWay() {
        slices().matching("dev.exegete.ports.(*)").should().beFreeOfCycles().check(CODE);
        noClasses()
                .that()
                .resideInAPackage("dev.exegete.ports.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.exegete.ports")
                .check(CODE);
        noClasses()
                .that()
                .resideInAnyPackage("..ports.experiments", "..ports.checks")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..ports.fit")
                .check(CODE);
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

    /** Words that are mnemonics too, and that shared code uses in their ordinary sense. */
    private static final Set<String> ORDINARY = Set.of(
            "loop",
            "LOOP",
            "or",
            "int",
            "in",
            "out",
            "test",
            "call",
            "leave",
            "sets",
            "js",
            "bound",
            "div",
            "inc",
            "push",
            "syscall",
            "INT",
            "prefetch");

    /** A name of x86's in a string or a pattern, such as {@code "nop|v?mov.*"}. A sentence or an example for users is no such use. */
    @Test
    void sharedCodeNamesNoX86Mnemonic() throws IOException {
        Set<String> mnemonics = Stream.of(Mnemonic.class.getFields())
                .map(field -> field.getName().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        mnemonics.addAll(List.of("gather", "scatter", "broadcast", "_PREFIX"));
        mnemonics.addAll(Fixtures.WIDE.tables().opcodeNames());
        mnemonics.removeAll(ORDINARY);
        List<String> found = new ArrayList<>();
        for (JavaClass type : CODE) {
            if (!type.getPackageName().startsWith("dev.exegete.isa.")) {
                // A record keeps the names of its components as one string.
                strings(type)
                        .filter(text -> !text.matches("\\w+(;\\w+)+"))
                        .filter(text -> !text.contains(" ") || text.matches(".*(\\||\\.[*+]|\\\\[sw]).*"))
                        .filter(text -> Stream.of(text.split("\\W+")).anyMatch(mnemonics::contains))
                        .forEach(text -> found.add(type.getSimpleName() + ": " + text));
            }
        }
        assertThat(found).isEmpty();
    }

    private static Stream<String> strings(JavaClass type) throws IOException {
        ClassModel model =
                ClassFile.of().parse(Path.of(type.getSource().orElseThrow().getUri()));
        return StreamSupport.stream(model.constantPool().spliterator(), false)
                .flatMap(entry -> entry instanceof StringEntry text ? Stream.of(text.stringValue()) : Stream.empty());
    }

    @Test
    void readingFilesRunsNothingAndNoPackageLooksLikeABuildFolder() {
        assertThat(LAYERS.indexOf("binary")).isLessThan(LAYERS.indexOf("harness"));
        assertThat(CODE.stream().map(JavaClass::getPackageName))
                .noneMatch(name -> name.matches(".*\\.(target|build|out)\\b.*"));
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
    void onlyTheBridgeTheRunnerAndTheProfilerStartProcesses() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.exegete.llvm", "dev.exegete.run", "dev.exegete.linux")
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
