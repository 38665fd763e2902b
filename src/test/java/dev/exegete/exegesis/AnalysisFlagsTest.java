package dev.exegete.exegesis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.findings.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalysisFlagsTest {
    private static final String CSV = "--analysis-clusters-output-file=";
    private static final String HTML = "--analysis-inconsistencies-output-file=";
    private static final String ADD = "ADD64rr RAX RAX RBX";
    private static final String LOAD = " RDI i_0x1 %noreg i_0x0 %noreg";
    /** Instructions that LLVM 20 to 22 class alike on Haswell. */
    private static final List<String> INSTRUCTIONS = List.of(
            ADD,
            "SUB64rr RAX RAX RBX",
            "XOR32rr EAX EAX EAX",
            "XOR32rr EAX EAX EBX",
            "IMUL64rr RAX RAX RBX",
            "MUL64r RBX",
            "ADD64rm RAX RAX" + LOAD,
            "ADD64mr" + LOAD + " RAX",
            "MOV64rm RAX" + LOAD,
            "VADDPSrr XMM0 XMM0 XMM1",
            "VMULPSrr XMM0 XMM0 XMM1",
            "POPCNT64rr RAX RAX",
            "SHL64ri RAX RAX i_0x1",
            "VPSHUFBrr XMM0 XMM0 XMM1",
            "CMOV64rr RAX RAX RBX i_0x7",
            "CMOV64rr RAX RAX RBX i_0x4");

    private static final Map<String, List<Map<String, Double>>> CENTRES = Map.of(
            "latency",
                    Stream.of(0.0, 1.0, 1.2, 3.0, 5.0, 6.0)
                            .map(value -> Map.of("latency", value))
                            .toList(),
            "inverse_throughput",
                    Stream.of(0.25, 0.5, 0.75, 1.0, 2.0)
                            .map(value -> Map.of("inverse_throughput", value))
                            .toList(),
            "uops",
                    List.of(
                            ports(0.25, 0.25, 0, 1),
                            ports(0, 1, 0, 1),
                            ports(0.5, 0.5, 0, 1),
                            ports(0.25, 0.25, 0.5, 2),
                            ports(0, 0, 0.5, 1)));

    @TempDir
    Path folder;

    private static Map<String, Double> ports(double p0, double p1, double p2, double uops) {
        return Map.of("HWPort0", p0, "HWPort1", p1, "HWPort2", p2, "NumMicroOps", uops);
    }

    private Processes.Done analyse(String yaml, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("in.yaml"), yaml);
        return Cli.run(Stream.concat(Stream.of("--mode=analysis", "--benchmarks-file=" + file), Arrays.stream(flags))
                .toArray());
    }

    /** Most records lie near their instruction's centre, some near another, and a few anywhere or nowhere. */
    private static String records(String mode, Random random) {
        List<Map<String, Double>> centres = CENTRES.get(mode);
        int shift = random.nextInt(centres.size());
        StringBuilder yaml = new StringBuilder();
        for (int i = 0; i < 250; i++) {
            int which = random.nextInt(INSTRUCTIONS.size());
            double scatter = random.nextInt(12) == 0 ? 0.7 : 0.05;
            Map<String, Double> values = new TreeMap<>(centres.get(
                    random.nextInt(40) == 0 ? random.nextInt(centres.size()) : (which + shift) % centres.size()));
            values.replaceAll((_, value) -> Math.round(1000 * (value + scatter * random.nextDouble())) / 1000.0);
            boolean failed = i > 0 && random.nextInt(25) == 0;
            String record = Records.of(
                    mode,
                    "haswell",
                    Collections.nCopies(1 + random.nextInt(2), INSTRUCTIONS.get(which)),
                    failed ? Map.of() : values);
            yaml.append(Records.withConfig(record, List.of("", "a, b", "c").get(random.nextInt(3)))
                    .replace("error:           ''", failed ? "error:           crashed" : "error:           ''")
                    .replace("4801F8C3", "B8%02X000000C3".formatted(i)));
        }
        return yaml.toString();
    }

    /** Takes out what differs by design: style, closing tags, an overridden CPU, marks on ports, and missing names. */
    private String comparable(String file, boolean named) throws IOException {
        String text = Files.readString(folder.resolve(file))
                .replaceFirst("(?s)^.*<body>", "")
                .replace(">broadwell<", ">haswell<")
                .replace("</td>", "")
                .replace(" agrees\"", "\"")
                .replaceAll("<th title=\"[^\"]*\"", "<th");
        return named
                ? text
                : text.replaceAll("(sched-class-name\">)\\w+", "$1")
                        .replaceAll("(?m)^(\\d+,\"[^\"]*\",(\"a, b\"|c|)),\\w+", "$1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | latency | --analysis-clustering=dbscan
            2 | latency | --analysis-display-unstable-clusters
            3 | latency | --analysis-numpoints=12 --analysis-clustering-epsilon=0.02 --analysis-inconsistency-epsilon=0.5
            4 | latency | --analysis-clustering=naive --analysis-clustering-epsilon=1
            5 | latency | --analysis-filter=mem-only
            6 | inverse_throughput | --analysis-filter=reg-only --analysis-clustering-epsilon=0.03
            7 | inverse_throughput | --analysis-clustering=naive --analysis-display-unstable-clusters
            8 | inverse_throughput | --analysis-numpoints=1 --analysis-clustering-epsilon=0.01
            9 | uops | --analysis-clustering=dbscan
            10 | uops | --analysis-clustering=naive --analysis-filter=reg-only --analysis-clustering-epsilon=1.5
            11 | latency | --analysis-override-benchmark-triple-and-cpu --mtriple=x86_64-unknown-linux-gnu --mcpu=broadwell
            """)
    void clustersAndFlaggedClassesAreThoseOfLlvmExegesis(int seed, String mode, String flags) throws IOException {
        Fixtures.need("llvm-exegesis-22");
        Function<String, Stream<String>> flagsFor = who -> Stream.concat(
                Stream.of(CSV + folder.resolve(who + ".csv"), HTML + folder.resolve(who + ".html")),
                Arrays.stream(flags.split(" ", -1)));
        Processes.Done ours =
                analyse(records(mode, new Random(seed)), flagsFor.apply("ours").toArray(String[]::new));
        Processes.Done theirs = Processes.run(
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        "llvm-exegesis-22",
                                        "--mode=analysis",
                                        "--benchmarks-file=" + folder.resolve("in.yaml")),
                                flagsFor.apply("theirs"))
                        .toArray(String[]::new));
        assertThat(ours)
                .isEqualTo(new Processes.Done(
                        0,
                        theirs.out(),
                        theirs.err().replace("theirs.", "ours.").replaceFirst("overrid.*\n", "")));
        boolean named = Files.readString(folder.resolve("ours.csv")).contains("Write");
        assertThat(comparable("ours.csv", named)).isEqualTo(comparable("theirs.csv", named));
        assertThat(comparable("ours.html", named).replace("<tr", "\n<tr"))
                .contains("sched-class-name")
                .isEqualTo(comparable("theirs.html", named).replace("<tr", "\n<tr"));
    }

    @Test
    void onlyThePortThatDiffersIsMarked() throws IOException {
        String page = analyse(
                        Records.of("uops", "haswell", List.of(ADD), ports(0.25, 0.9, 0, 1))
                                .repeat(3),
                        HTML + "-")
                .out();
        assertThat(Pattern.compile("<td class=\"(measurement[^\"]*)\"")
                        .matcher(page)
                        .results()
                        .map(cell -> cell.group(1)))
                .containsExactly("measurement agrees", "measurement", "measurement agrees", "measurement agrees");
    }

    @Test
    void mixedModesAFailedFirstRecordAndAnUnknownOpcodeStillGiveAReport() throws IOException {
        Processes.Done done = analyse(
                Records.of("latency", "haswell", List.of(ADD), Map.of())
                        + Records.latency("haswell", 1, "FROB")
                        + Records.latency("haswell", 1, "ADD64ri8 R8 R8 i_0xffffffffffffffff")
                        + Records.throughput("haswell", 0.25, ADD),
                CSV + "-",
                "--analysis-numpoints=1");
        assertThat(done.code()).isZero();
        assertThat(done.err()).contains("in.yaml:17: unknown opcode FROB");
        assertThat(done.out())
                .matches(
                        "cluster_id,opcode_name,config,sched_class,latency,inverse_throughput\n0,.*,1.00,\n\n\n1,.*,,0.25\n\n\n");
    }

    @Test
    void textFromTheInputStaysText() throws IOException {
        String yaml = Records.withConfig(Records.latency("haswell", 9, ADD), "=1+1<script>\"")
                .repeat(3);
        assertThat(analyse(yaml, CSV + "-").out()).contains(",\"'=1+1<script>\"\"\",");
        assertThat(analyse(yaml, HTML + "-").out())
                .contains("=1+1&lt;script&gt;")
                .doesNotContain("<script>");
    }

    @Test
    void aDamagedFileFailsAfterItsReadablePartIsReported() throws IOException {
        Processes.Done done = analyse(Records.latency("haswell", 1, ADD).repeat(3) + "---\nmode: [", CSV + "-");
        assertThat(done.code()).isOne();
        assertThat(done.err()).contains("in.yaml:50: the record is cut off", "in.yaml': Invalid argument");
        assertThat(done.out().lines().filter(line -> line.startsWith("0,"))).hasSize(3);
    }

    @Test
    void refusalsAreThoseOfLlvmExegesis() throws IOException {
        String one = Records.latency("haswell", 1, ADD);
        assertThat(analyse("", CSV + "-")).isEqualTo(new Processes.Done(0, "", "no benchmarks to analyze\n"));
        assertThat(analyse(one + Records.latency("skylake", 1, ADD), CSV + "-"))
                .isEqualTo(new Processes.Done(
                        1,
                        "",
                        "llvm-exegesis: analysis file contains benchmarks from several CPUs. This is unsupported.\n"));
        assertThat(analyse(one).err()).contains("At least one of --analysis-clusters-output-file");
        assertThat(analyse(one, CSV + "-", "--analysis-filter=x").err())
                .isEqualTo("llvm-exegesis: for the --analysis-filter option: Cannot find option named 'x'!\n");
        assertThat(analyse(one, CSV + folder.resolve("in.yaml")).err()).contains("is also an input");
        assertThat(analyse(Records.forRiscV(Records.latency("generic-rv64", 1, "ADD X5 X5 X6")), CSV + "-")
                        .err())
                .containsOnlyOnce("\n")
                .contains("no scheduling model for generic-rv64");
    }
}
