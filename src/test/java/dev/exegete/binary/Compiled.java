package dev.exegete.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.format.Source;
import dev.exegete.isa.x86.X86Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Files that a test compiles, and what is read of them. */
final class Compiled {
    private Compiled() {}

    static void run(String command) {
        String[] words = command.split(" +");
        Fixtures.need(words[0]);
        Processes.Done done = Processes.run(Map.of(), words);
        assertThat(done.code()).as(done.err()).isZero();
    }

    /** The source is written to a file of that name. */
    static Path of(Path folder, String name, String source, String compiler) throws IOException {
        Fixtures.needX86Host();
        Path file = Files.writeString(folder.resolve(name), source);
        Path output = folder.resolve(name + ".out");
        run(compiler + " " + file + " -o " + output);
        return output;
    }

    static CodeFile read(Path file) {
        return CodeFile.read(Source.of(file), List.of(() -> new CodeFile.Candidate(Fixtures.WIDE, X86Target.SYNTAX)));
    }

    static FlowGraph graph(Path file, String function) {
        return FlowGraph.of(
                Fixtures.WIDE,
                read(file)
                        .functions()
                        .filter(each -> each.name().equals(function))
                        .findFirst()
                        .orElseThrow());
    }

    /** The CSV rows of its loops, of which none runs. */
    static List<Map<String, String>> listed(Path file, String... functions) {
        Stream<String> named = Stream.of(functions).map(name -> "--function=" + name);
        return Cli.rows(Cli.run(Stream.concat(Stream.of("loops", file, "--list", "--format=csv"), named)
                .toArray()));
    }
}
