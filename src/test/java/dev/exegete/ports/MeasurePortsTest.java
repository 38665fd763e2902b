package dev.exegete.ports;

@Tag("timing")
class MeasurePortsTest {
@TempDir Path cache;

private String measure(String... arguments) {
StringWriter out = new StringWriter();
Main.run(new Console(InputStream.nullInputStream(), new PrintWriter(out), new PrintWriter(out), false, Fixtures.BRIDGE, cache), Stream.concat(Stream.of("measure", "--budget", "20"), Stream.of(arguments)).toArray(String[]::new));
return out.toString();
}

@Test
void aLoadGetsItsPortUnderTheMapInTheCache() {
Fixtures.needX86Host();
Path file = cache.resolve("a.run");
measure("ADD64rr", "-o", file.toString());
// One set of more ports than any core has for loads, and wider than the front end, so that no timing can refute it.
var loads = new PortMap.PortSet(PortGroup.named("p012345"), "MOV32rm", PortMap.Access.LOAD, null, List.of(1.0), null);
new PortMapFile(cache, RunReader.header(file).orElseThrow()).remember(new PortMap(3, 3, List.of(loads), List.of(), null, List.of(), 0));
Path ports = cache.resolve("ports.run");
String said = measure("MOV64rm", "--ports", "-o", ports.toString());
OpcodeResult result = RunReader.read(ports, _ -> {}).opcodes().getFirst();
Assumptions.assumeFalse(result.reason() == Reason.CORE_SHARED, "the core was shared");
assertThat(result.usage(PortUsage.Source.INFERRED).orElseThrow()).as(said).extracting(PortUsage::uops, PortUsage::spelling).containsExactly(1.0, "1*p012345");
assertThat(said).containsPattern("MOV64rm .* 1\\*p012345");
}
}
