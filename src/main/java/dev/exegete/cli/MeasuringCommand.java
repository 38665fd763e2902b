package dev.exegete.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** What the commands share that measure the code that they are given and print its results. */
abstract class MeasuringCommand implements Callable<Integer> {
    @Mixin
    MachineOptions machineOptions = new MachineOptions();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    CodeOptions code = new CodeOptions();

    final Console console;

    MeasuringCommand(Console console) {
        this.console = console;
    }
}
