package dev.exegete.run;

import dev.exegete.counters.Pmu;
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

/** The CPUs of one machine. */
public record Cpus(SystemFiles files) {
    public static final Cpus LOCAL = new Cpus(SystemFiles.LOCAL);

    private static final String COUNTERS = "/sys/bus/event_source/devices";

    /** Globs for all the files that are read. */
    static final String FILES =
            "/proc/self/status /proc/cpuinfo /proc/sys/kernel/osrelease /sys/devices/system/cpu/cpu*/cpu_capacity /sys/devices/system/cpu/cpu*/topology/thread_siblings_list /sys/devices/system/cpu/cpu*/cache/index*/type /sys/devices/system/cpu/cpu*/cache/index*/size "
                    + COUNTERS + "/*/type " + COUNTERS + "/*/cpus " + COUNTERS + "/*/caps/branches";

    /** The CPUs that a program may use. */
    public List<Integer> allowed() {
        return parse(files.lines("/proc/self/status").stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .findFirst()
                .orElse("0"));
    }

    /** The allowed CPUs of the fastest kind. Figures from the two kinds of a hybrid CPU must never be mixed. */
    public List<Integer> alike() {
        NavigableMap<Integer, List<Integer>> byRank = new TreeMap<>();
        allowed()
                .forEach(cpu -> byRank.computeIfAbsent(rank(cpu), _ -> new ArrayList<>())
                        .add(cpu));
        return byRank.lastEntry().getValue();
    }

    /** One thread of each core among some CPUs; or all of them if they are one core, since a hypervisor may only say so. */
    public List<Integer> oneOfEachCore(List<Integer> cpus) {
        List<Integer> firsts = cpus.stream()
                .filter(cpu -> siblings(cpu).stream().noneMatch(other -> other < cpu && cpus.contains(other)))
                .toList();
        return firsts.size() > 1 ? firsts : cpus;
    }

    /** Whether another thread can share the CPU's core: one that the kernel lists, or one that a hypervisor hides. */
    public boolean mayBeShared(int cpu) {
        return siblings(cpu).size() > 1
                || List.of(information(cpu).getOrDefault("flags", "").split(" "))
                        .contains("hypervisor");
    }

    private List<Integer> siblings(int cpu) {
        return parse(text("/sys/devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list"));
    }

    /** Names the kind of core: equal on machines whose figures can be compared. */
    public String signature(int cpu) {
        Map<String, String> fields = information(cpu);
        String kind = isEfficient(cpu) ? " efficiency core" : "";
        return Stream.of("vendor_id", "cpu family", "model", "CPU implementer", "CPU part", "uarch", "cpu", "cpu model")
                        .map(key -> fields.getOrDefault(key, ""))
                        .filter(value -> !value.isEmpty())
                        .collect(Collectors.joining("-"))
                + kind;
    }

    /** Arm keeps the implementer code zero for software, and qemu's CPU "max" has it. An emulator that poses as a real CPU goes unnoticed. */
    public boolean isEmulated(int cpu) {
        return "0x00".equals(information(cpu).get("CPU implementer"));
    }

    /** The maker's name for the CPU, where the kernel gives one. */
    public String name(int cpu) {
        return information(cpu).getOrDefault("model name", signature(cpu));
    }

    /** The bytes of each level of a CPU's caches for data, from the first on; none where the kernel does not say. */
    public List<Long> caches(int cpu) {
        String folder = "/sys/devices/system/cpu/cpu" + cpu + "/cache";
        return files.names(folder).stream()
                .sorted()
                .map(index -> folder + "/" + index)
                .filter(index -> text(index + "/type").matches("Data|Unified"))
                .map(index -> text(index + "/size"))
                .filter(size -> size.matches("\\d{1,9}K"))
                .map(size -> Long.parseLong(size.replace("K", "")) << 10)
                .toList();
    }

    public String kernel() {
        return "Linux " + text("/proc/sys/kernel/osrelease");
    }

    /** The counters of one CPU, if the kernel has a driver for them. */
    public Optional<Pmu> pmu(int cpu) {
        List<String> cores = files.names(COUNTERS).stream()
                .filter(name -> name.equals("cpu") || !counted(name).isEmpty())
                .toList();
        return cores.stream()
                .filter(name -> name.equals("cpu") || counted(name).contains(cpu))
                .flatMap(name -> parse(text(COUNTERS + "/" + name + "/type")).stream()
                        .map(type -> new Pmu(
                                name,
                                type,
                                cores.size() > 1,
                                text(COUNTERS + "/" + name + "/caps/branches").matches("[1-9]\\d*"))))
                .findFirst();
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

    private int rank(int cpu) {
        if (isEfficient(cpu)) {
            return 0;
        }
        String capacity = text("/sys/devices/system/cpu/cpu" + cpu + "/cpu_capacity");
        return capacity.isEmpty() ? 1 : Integer.parseInt(capacity);
    }

    /** Whether the CPU is one of the small cores of a hybrid Intel CPU. */
    public boolean isEfficient(int cpu) {
        return counted("cpu_atom").contains(cpu) || counted("cpu_lowpower").contains(cpu);
    }

    private List<Integer> counted(String pmu) {
        return parse(text(COUNTERS + "/" + pmu + "/cpus"));
    }

    private Map<String, String> information(int cpu) {
        Map<String, String> fields = new HashMap<>();
        boolean inside = false;
        for (String line : files.lines("/proc/cpuinfo")) {
            String[] parts = line.split(":", 2);
            if (parts.length < 2) {
                inside = false;
            } else if (parts[0].strip().equals("processor")) {
                inside = parts[1].strip().equals(Integer.toString(cpu));
            } else if (inside) {
                fields.put(parts[0].strip(), parts[1].strip());
            }
        }
        return fields;
    }

    private String text(String file) {
        return String.join(",", files.lines(file)).strip();
    }
}
