package dev.exegete.cli;

import dev.exegete.engine.Machine;
import dev.exegete.format.Json;
import dev.exegete.format.Rows;
import dev.exegete.jobs.DoctorJob;
import dev.exegete.sampling.Effort;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description =
                "Check this machine: CPU, LLVM, counters, clock, frequency, present noise, and the core's widths and buffers.",
        footer = {"", "Example:", "  exegete doctor"})
final class DoctorCommand implements Callable<Integer> {
    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
    OutputOptions.Format format = OutputOptions.Format.TABLE;

    @Mixin
    MachineOptions machineOptions = new MachineOptions();

    private final Console console;

    DoctorCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        List<DoctorJob.Check> checks;
        try (Machine machine = machineOptions.open(console)) {
            Effort effort = machineOptions.effort(Effort.CAREFUL);
            Effort forCore = Effort.BULK.withBudget(effort.budget().multipliedBy(2));
            checks = machine.doctorJob().run(effort, () -> machine.core(forCore));
        }
        List<List<String>> rows = checks.stream()
                .map(check -> List.of(check.topic(), check.finding(), check.advice()))
                .toList();
        PrintWriter out = console.out();
        switch (format) {
            case JSON -> out.println(Json.of(checks));
            case CSV -> out.print(new Rows(List.of("topic", "finding", "advice"), rows).csv());
            case TABLE -> print(checks, out);
        }
        return Exit.DONE;
    }

    /** The core has scores of figures, which go in two columns without their evidence. */
    static void print(List<DoctorJob.Check> checks, PrintWriter out) {
        List<String> figures = new ArrayList<>();
        for (DoctorJob.Check check : checks) {
            if (check.topic().equals(DoctorJob.CORE)) {
                figures.add(check.finding());
            } else {
                out.printf("%-10s %s%n%-10s %s%n", check.topic(), check.finding(), "", check.advice());
            }
        }
        printCore(figures, out);
        if (!figures.isEmpty()) {
            out.printf("%-10s %s%n", "", "--format csv gives the evidence for each figure, or why it is unknown.");
        }
    }

    static void printCore(List<String> figures, PrintWriter out) {
        int rows = Math.ceilDiv(figures.size(), 2);
        int width = figures.stream().limit(rows).mapToInt(String::length).max().orElse(0);
        for (int row = 0; row < rows; row++) {
            String left = figures.get(row);
            String line = row + rows < figures.size()
                    ? left + " ".repeat(width - left.length() + 3) + figures.get(row + rows)
                    : left;
            out.printf("%-10s %s%n", row == 0 ? DoctorJob.CORE : "", line);
        }
    }
}
