package dev.exegete.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The CPUs of this machine. */
public final class Cpus {
    private Cpus() {}

    /** The CPUs that this process may use. */
    public static List<Integer> allowed() {
        return parse(field(Path.of("/proc/self/status"), "Cpus_allowed_list").orElse("0"));
    }

    /** The allowed CPUs of the fastest kind. Figures from the two kinds of a hybrid CPU must never be mixed. */
    public static List<Integer> alike() {
        NavigableMap<Integer, List<Integer>> byRank = new TreeMap<>();
        allowed()
                .forEach(cpu -> byRank.computeIfAbsent(rank(cpu), _ -> new ArrayList<>())
                        .add(cpu));
        return byRank.lastEntry().getValue();
    }

    /** Names the kind of core: equal on machines whose figures can be compared. */
    public static String signature(int cpu) {
        Map<String, String> fields = information(cpu);
        String kind = isEfficient(cpu) ? " efficiency core" : "";
        return Stream.of("vendor_id", "cpu family", "model", "CPU implementer", "CPU part", "uarch")
                        .map(key -> fields.getOrDefault(key, ""))
                        .filter(value -> !value.isEmpty())
                        .collect(Collectors.joining("-"))
                + kind;
    }

    /** The maker's name for the CPU, where the kernel gives one. */
    public static String name(int cpu) {
        return information(cpu).getOrDefault("model name", signature(cpu));
    }

    /** Reads a list such as "0-3,8". */
    static List<Integer> parse(String list) {
        List<Integer> cpus = new ArrayList<>();
        Matcher range = Pattern.compile("(\\d+)(?:-(\\d+))?").matcher(list);
        while (range.find()) {
            int last = Integer.parseInt(range.group(range.group(2) == null ? 1 : 2));
            IntStream.rangeClosed(Integer.parseInt(range.group(1)), last).forEach(cpus::add);
        }
        return cpus;
    }

    private static int rank(int cpu) {
        if (isEfficient(cpu)) {
            return 0;
        }
        List<String> capacity = lines(Path.of("/sys/devices/system/cpu/cpu" + cpu + "/cpu_capacity"));
        return capacity.isEmpty() ? 1 : Integer.parseInt(capacity.getFirst().strip());
    }

    private static boolean isEfficient(int cpu) {
        return parse(String.join(",", lines(Path.of("/sys/devices/cpu_atom/cpus"))))
                .contains(cpu);
    }

    private static Map<String, String> information(int cpu) {
        Map<String, String> fields = new HashMap<>();
        boolean inside = false;
        for (String line : lines(Path.of("/proc/cpuinfo"))) {
            String[] parts = line.split(":", 2);
            if (parts[0].strip().equals("processor")) {
                inside = parts[1].strip().equals(Integer.toString(cpu));
            } else if (inside && parts.length == 2) {
                fields.put(parts[0].strip(), parts[1].strip());
            }
        }
        return fields;
    }

    private static Optional<String> field(Path file, String key) {
        return lines(file).stream().filter(line -> line.startsWith(key + ":")).findFirst();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            return List.of(); // Each of these files is missing on some machines.
        }
    }
}
