package dev.exegete.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** An llvm-mca that can load a generated model, and the llvm-config of its LLVM. */
public record McaTool(Path program, Path config) {
    private static final List<String> NAMES = List.of("llvm-mca", "llvm-mca-22", "llvm-mca-21", "llvm-mca-20");

    /** Where the tools of a bridge's LLVM are, if it has any. */
    public static Path toolsOf(Path bridge) {
        return bridge.resolveSibling("llvm/bin");
    }

    /** The one beside {@code llvmConfig} if that is given, and otherwise the first that will do: the bridge's, or one on the path. */
    public static McaTool find(Optional<String> llvmConfig, Path bridge, String searchPath) {
        Function<String, Stream<Path>> located = name -> (name.contains("/")
                        ? Stream.of(Path.of(name))
                        : Stream.of(searchPath.split(":")).map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .limit(1)
                .map(McaTool::real);
        List<String> objections = new ArrayList<>();
        for (Path program : llvmConfig
                .map(config -> located.apply(config).map(own -> own.resolveSibling("llvm-mca")))
                .orElseGet(() -> Stream.concat(
                                Stream.of(toolsOf(bridge).resolve("llvm-mca").toString()), NAMES.stream())
                        .flatMap(located)
                        .distinct())
                .toList()) {
            McaTool tool = new McaTool(program, program.resolveSibling("llvm-config"));
            Optional<String> objection = tool.objection();
            if (objection.isEmpty()) {
                return tool;
            }
            objections.add(program + " " + objection.get());
        }
        throw new EnvironmentException(
                (objections.isEmpty() ? "no llvm-mca was found" : String.join("; ", objections))
                        + ". Install one with: sudo apt install llvm-22-dev. Or use the built-in simulator: exegete snippet --model DIR FILE");
    }

    /** The folder of the shared libraries of its LLVM. */
    public String libraries() {
        return ask("--libdir");
    }

    private static Path real(Path program) {
        try {
            return program.toRealPath();
        } catch (IOException e) {
            throw new EnvironmentException("cannot find " + program + ": " + Causes.of(e), e);
        }
    }

    private Optional<String> objection() {
        if (!Files.isExecutable(program) || !Files.isExecutable(config)) {
            return Optional.of("is missing, or has no llvm-config beside it");
        }
        String version = ask("--version");
        if (!version.matches("2[012]\\..*")) {
            return Optional.of("is of LLVM " + version + ", and 20 to 22 are needed");
        }
        if (!ask("--shared-mode").equals("shared")) {
            return Optional.of("is linked statically, so nothing can be loaded into it");
        }
        boolean lacksHeaders = Files.notExists(Path.of(ask("--includedir"), "llvm/MCA/Context.h"));
        return lacksHeaders ? Optional.of("has no headers to compile against") : Optional.empty();
    }

    private String ask(String flag) {
        try (InputStream out = new ProcessBuilder(config.toString(), flag)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .getInputStream()) {
            return new String(out.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new EnvironmentException("cannot run " + config + ": " + Causes.of(e), e);
        }
    }
}
