package dev.exegete.modelgen;

import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.measurement.Trial;
import dev.exegete.scheduling.Assignment;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/** A core whose model is known, and the sweep that it would give. */
public record KnownCore(GeneratedModel truth, Map<String, String> instances) {
    private static final String ADDRESS = " RDI i_0x1 %noreg i_0x0 %noreg";
    private static final List<String> INTEGER = List.of("ADD64", "SUB64", "AND64", "OR64", "IMUL64");
    private static final List<String> VECTOR = List.of("ADDPS", "MULPS", "PADDD", "PSHUFB", "DIVPS", "ANDPS");

    /** Widths, ports, latencies and loads all depend on the seed. */
    public static KnownCore of(long seed) {
        Random random = new Random(seed);
        int width = 3 + random.nextInt(6);
        int load = 3 + random.nextInt(3);
        List<Long> sets = Stream.of(seed % 2 == 0 ? "012 01 2 345 34 5 67" : "0156 06 1 015 01 5 23")
                .flatMap(all -> Stream.of(all.split(" ")))
                .map(digits -> (long) PortGroup.named("p" + digits).mask())
                .toList();
        List<Resource> resources = PortPlan.resources(sets);
        List<Behaviour> classes = new ArrayList<>();
        Map<String, Assignment> opcodes = new TreeMap<>();
        Map<String, String> instances = new TreeMap<>();
        for (String stem : Stream.concat(INTEGER.stream(), VECTOR.stream()).toList()) {
            boolean vector = VECTOR.contains(stem);
            int latency = 1 + random.nextInt(5);
            int uops = 1 + random.nextInt(2);
            var use = new Behaviour.Use(
                    PortPlan.name(sets.get(random.nextInt(3) + (vector ? 3 : 0))), 1 + random.nextInt(uops));
            for (String form : List.of("rr", "rm")) {
                boolean folded = form.equals("rm");
                opcodes.put(stem + form, new Assignment(classes.size(), Assignment.Origin.MEASURED, null, List.of()));
                String source = vector ? " XMM2" : " RBX";
                String destination = vector ? " XMM1 XMM1" : " RSI RSI";
                instances.put(stem + form, stem + form + destination + (folded ? ADDRESS : source));
                if (folded) {
                    var uses = List.of(use, new Behaviour.Use(PortPlan.name(sets.getLast()), 1));
                    classes.add(Behaviour.plain(
                            uops, List.of(latency + load), Map.of(0, load), new Resources(resources).issuable(uses)));
                } else {
                    classes.add(Behaviour.plain(uops, List.of(latency), Map.of(), List.of(use)));
                }
            }
        }
        List<CoreFigure> core = Map.of(
                        CoreProperty.DISPATCH_WIDTH,
                        width,
                        CoreProperty.REORDER_BUFFER,
                        64 + random.nextInt(300),
                        CoreProperty.LOAD_LATENCY,
                        load,
                        CoreProperty.SCHEDULER,
                        24 + random.nextInt(60))
                .entrySet()
                .stream()
                .map(each -> new CoreFigure(each.getKey(), (double) each.getValue(), "known"))
                .toList();
        return new KnownCore(
                new GeneratedModel(
                        1,
                        "x86_64-unknown-linux-gnu",
                        "znver3",
                        List.of(),
                        "0",
                        "Test CPU",
                        core,
                        resources,
                        Map.of(),
                        classes,
                        opcodes),
                instances);
    }

    private static PortGroup ports(String resource) {
        return PortGroup.named("p" + resource.substring(GeneratedModel.PORT.length()));
    }

    /** A RUN file, with figures that are up to 2% off. */
    public String sweep(boolean withPorts) {
        Random noise = new Random(0);
        DoubleFunction<Trial> seen = cycles -> Runs.exact(cycles * (0.98 + 0.04 * noise.nextDouble()));
        int width = truth.whole(CoreProperty.DISPATCH_WIDTH);
        List<String> used = truth.classes().stream()
                .flatMap(each -> each.uses().stream())
                .map(Behaviour.Use::resource)
                .distinct()
                .toList();
        List<Behaviour.Use> registerForm = truth.classes().get(0).uses();
        String loads = truth.classes().get(1).uses().stream()
                .filter(use -> !registerForm.contains(use))
                .findFirst()
                .orElseThrow()
                .resource();
        var map = PortMap.of(
                width,
                width,
                used.stream()
                        .map(name -> new PortMap.PortSet(
                                ports(name),
                                "NOOP",
                                name.equals(loads) ? PortMap.Access.LOAD : PortMap.Access.NONE,
                                null,
                                Collections.nCopies(used.size(), 0.0),
                                null))
                        .toList(),
                List.of());
        Header header = Json.parse(Runs.HEADER, Header.class).orElseThrow().withCore(truth.core());
        StringBuilder run = new StringBuilder(Json.of(withPorts ? header.forPorts(map) : header) + "\n");
        instances.forEach((name, instance) -> {
            Behaviour known = truth.classes().get(truth.opcodes().get(name).behaviour());
            var usage = new PortUsage(
                    PortUsage.Source.INFERRED,
                    (double) known.uops(),
                    (double) known.uops(),
                    false,
                    known.uses().stream()
                            .map(use -> new PortUsage.Use(use.cycles(), ports(use.resource()), null))
                            .toList(),
                    List.of(),
                    List.of(),
                    List.of());
            double rate = Math.max((double) known.uops() / width, new Resources(truth.resources()).bound(known.uses()));
            String source = name.endsWith("rm") ? "base" : "src";
            run.append(Runs.opcode(
                    instance,
                    List.of(new OpcodeResult.Throughput("", null, seen.apply(rate))),
                    List.of(
                            Runs.path(
                                    "dst",
                                    1,
                                    "dst",
                                    0,
                                    seen.apply(
                                            known.latency() - known.advances().getOrDefault(0, 0))),
                            Runs.path(source, 2, "dst", 0, seen.apply(known.latency()))),
                    withPorts ? List.of(usage) : List.of()));
        });
        return run.toString();
    }

    /** Some of its instructions, on a few registers. */
    public Bytes block(Llvm llvm, Random random) {
        List<String> all = List.copyOf(instances.values());
        List<String> general = List.of("RAX", "RCX", "RDX", "R8", "R9");
        List<Inst> insts = Stream.generate(() -> all.get(random.nextInt(all.size()))
                        .replace("RSI", general.get(random.nextInt(5)))
                        .replace("RBX", general.get(random.nextInt(5)))
                        .replace("XMM1", "XMM" + (3 + random.nextInt(5)))
                        .replace("XMM2", "XMM" + (3 + random.nextInt(5))))
                .limit(1 + random.nextInt(10))
                .map(llvm::read)
                .toList();
        return Bytes.join(llvm.encode(insts).stream()
                .map(encoding -> ((Encoding.Encoded) encoding).bytes())
                .toList());
    }
}
