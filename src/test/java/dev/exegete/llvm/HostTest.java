package dev.exegete.llvm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scripted hosts, named from the lists of the LLVM in use. */
class HostTest {
    /** What LLVM detected on a Zen 5 virtual machine, whose hypervisor hides several features. */
    private static final String ZEN_5 =
            "64bit adx aes avx avx2 avx512bf16 avx512bitalg avx512bw avx512cd avx512dq avx512f avx512ifma "
                    + "avx512vbmi avx512vbmi2 avx512vl avx512vnni avx512vp2intersect avx512vpopcntdq avxvnni bmi bmi2 "
                    + "clflushopt clwb clzero cmov crc32 cx16 cx8 evex512 f16c fma fsgsbase fxsr gfni invpcid lzcnt mmx "
                    + "movbe pclmul popcnt prfchw rdpid rdrnd rdseed sahf sha shstk sse sse2 sse3 sse4.1 sse4.2 sse4a ssse3"
                    + " vaes vpclmulqdq xsave xsavec xsaveopt xsaves";

    private static List<Host.KnownCpu> known = List.of();

    @BeforeAll
    static void readLists() {
        Fixtures.needX86Host();
        try (Bridge bridge = new Bridge(Fixtures.BRIDGE)) {
            Wire.In in = bridge.call(Bridge.Call.HOST, new Wire.Out());
            in.repeat(4, in::text);
            known = in.list(() -> new Host.KnownCpu(in.text(), in.text()));
        }
    }

    private static List<String> featuresOf(String cpu) {
        Host.KnownCpu found = known.stream()
                .filter(each -> each.name().equals(cpu))
                .findFirst()
                .orElseThrow();
        return List.of(found.features().split(",", -1));
    }

    private static Host host(String numbered, Stream<String> present) {
        String features = present.map(feature -> "+" + feature).collect(Collectors.joining(","));
        return new Host("20", "x86_64-linux-gnu", numbered, features, Optional.empty()).byFeatures(known);
    }

    @Test
    void aRocketLakeWithAmxIsASapphireRapids() {
        List<String> hidden = List.of("enqcmd", "uintr", "pconfig", "ptwrite", "sgx", "shstk", "waitpkg");
        Host host = host("rocketlake", featuresOf("sapphirerapids").stream().filter(each -> !hidden.contains(each)));
        assertThat(host.cpu()).isEqualTo("sapphirerapids");
        assertThat(host.warning().orElseThrow()).contains("says rocketlake", "amx-tile", "taken for sapphirerapids");
    }

    @ParameterizedTest
    @CsvSource({"skylake-avx512, icelake-server", "haswell, skylake-avx512", "znver2, znver3", "znver1, znver4"})
    void aCpuBehindAnOlderModelNumberIsFound(String numbered, String real) {
        assertThat(host(numbered, featuresOf(real).stream()).cpu()).isEqualTo(real);
    }

    @Test
    void hiddenFeaturesChangeNoName() {
        assertThat(known).map(Host.KnownCpu::name).contains("skylake", "icelake-server", "znver2", "znver3", "znver4");
        Random random = new Random(1);
        for (Host.KnownCpu cpu : known) {
            List<String> features = new ArrayList<>(featuresOf(cpu.name()));
            Collections.shuffle(features, random);
            for (int hidden = 0; hidden < features.size(); hidden += 5) {
                Host host = host(cpu.name(), features.stream().skip(hidden));
                assertThat(host.cpu()).isEqualTo(cpu.name());
                assertThat(host.warning()).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "haswell, aes rtm",
        "broadwell, aes rtm",
        "skylake, rtm pku",
        "skylake-avx512, rtm",
        "icelake-server, rtm",
        "tigerlake, rtm",
        "sapphirerapids, rtm avx512vp2intersect",
        "znver3, shstk"
    })
    void featuresThatOnlySomePartsHaveChangeNoName(String cpu, String optional) {
        Stream<String> present = Stream.concat(featuresOf(cpu).stream(), Stream.of(optional.split(" ")));
        assertThat(host(cpu, present).cpu()).isEqualTo(cpu);
    }

    @Test
    void aRecordedZen5IsOneUnderItsOwnNumberAndUnderAnOlder() {
        assertThat(host("znver5", Stream.of(ZEN_5.split(" "))).warning()).isEmpty();
        assertThat(host("znver2", Stream.of(ZEN_5.split(" "))).cpu()).isEqualTo("znver5");
    }

    @Test
    void aCpuThatLlvmDoesNotRecogniseIsNotGuessedAt() {
        assertThat(host(Host.UNRECOGNISED, featuresOf("sapphirerapids").stream())
                        .cpu())
                .isEqualTo(Host.UNRECOGNISED);
    }
}
