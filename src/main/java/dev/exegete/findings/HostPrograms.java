package dev.exegete.findings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Compiled code that nearly every machine has. */
public final class HostPrograms {
    private static final List<String> COMMON =
            List.of("bash", "dash", "awk", "sed", "grep", "tar", "gzip", "sort", "perl");

    private static final List<String> FOLDERS = List.of("/usr/bin", "/bin");

    private static final List<String> LIBRARY_FOLDERS =
            List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64");

    private HostPrograms() {}

    /** The mathematics library brings floating-point code, and the JVM's own library C++. */
    static List<Path> common() {
        return Stream.of(
                        COMMON.stream().flatMap(name -> find(FOLDERS, name)),
                        find(LIBRARY_FOLDERS, "libm.so.6"),
                        find(List.of(System.getProperty("java.home")), "lib/server/libjvm.so"))
                .flatMap(files -> files)
                .toList();
    }

    /** The same with the C library. */
    public static List<Path> all() {
        return Stream.concat(find(LIBRARY_FOLDERS, "libc.so.6"), common().stream())
                .toList();
    }

    private static Stream<Path> find(List<String> folders, String name) {
        return folders.stream()
                .map(folder -> Path.of(folder, name))
                .filter(Files::isRegularFile)
                .limit(1);
    }
}
