package dev.exegete.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.format.Scratch;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds the bridge for a program that uses Exegete as a library, or for another LLVM, from the sources that the jar carries. */
public final class BridgeBuild {
    private static final String SOURCES = "bridge-sources";

    private BridgeBuild() {}

    /** The bridge in the cache, built first if need be by the script that the launcher uses. That takes g++ and Maven. */
    public static Path in(Path cache) {
        return in(cache, Optional.empty());
    }

    /** The bridge for the LLVM of an llvm-config, with {@code preload.so} for its llvm-mca beside it. */
    public static Path forMca(Path cache, Path llvmConfig) {
        return in(cache, Optional.of(llvmConfig));
    }

    private static Path in(Path cache, Optional<Path> llvmConfig) {
        try (Scratch sources = Scratch.folder(Scratch.TMPDIR, Scratch.PRIVATE)) {
            unpack(sources.path());
            return build(sources.path(), cache, llvmConfig);
        } catch (IOException e) {
            throw new EnvironmentException("cannot build the LLVM bridge: " + Causes.of(e), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new EnvironmentException("interrupted while building the LLVM bridge", e);
        }
    }

    private static void unpack(Path into) throws IOException {
        Path code;
        try {
            code = Path.of(BridgeBuild.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
        try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code)) {
            Path root = jar == null ? code.resolve(SOURCES) : jar.getPath(SOURCES);
            try (Stream<Path> entries = Files.walk(root)) {
                for (Path file : entries.filter(Files::isRegularFile).toList()) {
                    Path copy = into.resolve(root.relativize(file).toString());
                    Files.createDirectories(copy.getParent());
                    Files.copy(file, copy);
                }
            }
        }
    }

    private static Path build(Path sources, Path cache, Optional<Path> llvmConfig)
            throws IOException, InterruptedException {
        Path log = sources.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                        "bash", sources.resolve("scripts/build-bridge").toString())
                .redirectError(log.toFile());
        builder.environment().put("EXEGETE_CACHE", cache.toString());
        builder.environment().putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
        llvmConfig.ifPresent(config -> {
            builder.command().add("--preload");
            builder.environment().put("LLVM_CONFIG", config.toString());
        });
        Process script = builder.start();
        String path = new String(script.getInputStream().readAllBytes(), UTF_8).strip();
        if (script.waitFor() != 0) {
            throw new EnvironmentException(
                    "cannot build the LLVM bridge: " + Files.readString(log).strip());
        }
        return Path.of(path);
    }
}
