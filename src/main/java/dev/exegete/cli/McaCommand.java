package dev.exegete.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.engine.Models;
import dev.exegete.format.FileKind;
import dev.exegete.format.ModelFile;
import dev.exegete.format.OutputFile;
import dev.exegete.jobs.McaJob;
import dev.exegete.scheduling.GeneratedModel;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        preprocessor = McaCommand.OwnOutput.class,
        description = "Run your own llvm-mca on a generated model, with all its flags and views.",
        footer = {"", "Example:", "  exegete mca --model model -timeline examples/store-forwarding.s"})
final class McaCommand implements Callable<Integer> {
    /** Takes -o even from behind "--", since llvm-mca empties that file at its start and removes it if it fails. */
    static final class OwnOutput implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (words.stream().anyMatch(word -> word.matches("--?o(=.*)?"))) {
                words.remove("--");
            }
            return false;
        }
    }

    @Option(
            names = "--model",
            required = true,
            paramLabel = "DIR",
            description = "The folder that 'exegete model' wrote.")
    @Reads
    Path folder = Path.of("");

    @Option(
            names = {"-o", "--o"},
            paramLabel = "FILE",
            description = "Save llvm-mca's report there.")
    @Writes(FileKind.MCA_REPORT)
    String report = "-";

    @Parameters(paramLabel = "ARGUMENT", description = "llvm-mca's flags and input.")
    @Reads(assembly = true)
    List<String> arguments = new ArrayList<>();

    private final Console console;

    McaCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        GeneratedModel model = ModelFile.read(folder);
        StringWriter text = new StringWriter();
        boolean saves = !report.isEmpty() && !report.equals("-");
        int code = Models.mcaJob(console.bridge(), console.cache())
                .run(model, arguments, new McaJob.Streams(console.in(), saves ? text : console.out(), console.err()));
        if (saves && code == Exit.DONE) {
            OutputFile.writeBytes(
                    Path.of(report), out -> out.write(text.toString().getBytes(UTF_8)));
        }
        return code;
    }
}
