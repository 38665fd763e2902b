package dev.exegete.prediction;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Effects;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Step;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Says how to simulate a sequence that repeats. It adds what MCA's pipeline lacks: dependences through memory, false ones on a
 * destination, the stack engine and fused branches.
 */
public final class McaSteps {
    private final Llvm llvm;
    private final LoadedModel model;
    private final Optional<Effects> effects;
    private final Map<Integer, Opcode> opcodes = new ConcurrentHashMap<>();

    /** Without effects, only destinations are added. */
    public McaSteps(Llvm llvm, LoadedModel model, Optional<Effects> effects) {
        this.llvm = llvm;
        this.model = model;
        this.effects = effects;
    }

    /** For instructions from assembly, where equal distances name one symbol: as if all of them ended at one place. */
    public List<Step> ofAssembly(List<Inst> insts) {
        List<Bytes> encoded = llvm.encode(insts).stream()
                .map(encoding -> encoding instanceof Encoding.Encoded own ? own.bytes() : Bytes.ofHex(""))
                .toList();
        return steps(
                insts,
                encoded.stream().map(this::effect).toList(),
                encoded.stream().map(bytes -> -bytes.size()).toList());
    }

    List<Step> ofCode(Bytes code, List<Decoded> decoded) {
        List<Integer> places = new ArrayList<>();
        List<Effects.Effect> found = new ArrayList<>();
        byte[] bytes = code.toArray();
        int place = 0;
        for (Decoded each : decoded) {
            places.add(place);
            found.add(effect(Bytes.of(Arrays.copyOfRange(bytes, place, place + each.size()))));
            place += each.size();
        }
        return steps(decoded.stream().map(Decoded::inst).toList(), found, places);
    }

    private Effects.Effect effect(Bytes instruction) {
        return effects.map(reader -> reader.of(instruction)).orElse(Effects.Effect.UNKNOWN);
    }

    private boolean has(CoreProperty property) {
        return model.model().whole(property) > 0;
    }

    private Opcode opcode(Inst inst) {
        return opcodes.computeIfAbsent(
                inst.opcode(), id -> llvm.describe(List.of(id)).getFirst());
    }

    private Inst asRun(List<Inst> insts, int at) {
        Inst inst = insts.get(at);
        return effects.filter(_ -> at > 0)
                .map(reader -> reader.after(
                        opcode(insts.get(at - 1)).name(), opcode(inst).name()))
                .filter(model.model().opcodes()::containsKey)
                .map(name -> new Inst(
                        llvm.tables().findOpcode(name).orElse(inst.opcode()), inst.prefixes(), inst.operands()))
                .orElse(inst);
    }

    private List<Step> steps(List<Inst> insts, List<Effects.Effect> found, List<Integer> places) {
        List<Behaviour> classes = IntStream.range(0, insts.size())
                .mapToObj(at -> asRun(insts, at))
                .map(inst -> model.behaviour(inst)
                        .orElseThrow(() -> new BadInputException(
                                "the model has no class for " + opcode(inst).name())))
                .toList();
        List<MemoryFlow.Sources> sources = MemoryFlow.sources(found, places);
        // Each store that a load waits for writes a register of its own, for as long as there are any.
        Iterator<Register> spare =
                effects.map(Effects::spareRegisters).orElse(List.of()).iterator();
        Map<Integer, Register> cells = new HashMap<>();
        sources.stream()
                .flatMap(each -> each.stores().stream())
                .distinct()
                .takeWhile(_ -> spare.hasNext())
                .forEach(store -> cells.put(store, spare.next()));

        List<Step> steps = new ArrayList<>();
        for (int at = 0; at < insts.size(); at++) {
            List<Integer> stores =
                    sources.get(at).stores().stream().filter(cells::containsKey).toList();
            int early = stores.stream()
                    .mapToInt(store -> Math.max(0, -delay(classes.get(store))))
                    .min()
                    .orElse(0);
            // A load that no store can forward to waits until they have reached the cache.
            int stall = sources.get(at).pieced()
                    ? Math.max(
                            0,
                            model.model().whole(CoreProperty.FAILED_FORWARDING)
                                    - model.model().whole(CoreProperty.LOAD_LATENCY))
                    : 0;

            Behaviour behaviour = inFrontEnd(classes.get(at).sooner(stall > 0 ? 0 : early), found, at);
            List<Step.Read> reads = new ArrayList<>();
            stores.forEach(store -> reads.add(new Step.Read(requireNonNull(cells.get(store)), -stall)));
            Inst inst = insts.get(at);
            if (behaviour.destinationAdvance() != null && inst.operands().getFirst() instanceof Register destination) {
                reads.add(new Step.Read(destination, behaviour.destinationAdvance()));
            }
            int written = Math.max(0, delay(classes.get(at)));
            List<Step.Write> writes = Stream.ofNullable(cells.get(at))
                    .map(cell -> new Step.Write(cell, written))
                    .toList();
            boolean engine = found.get(at).stack() == Effects.Stack.PUSH_OR_POP && has(CoreProperty.STACK_ENGINE);
            steps.add(new Step(
                    writes.isEmpty() ? behaviour : lasting(behaviour, opcode(inst), written),
                    engine ? effects.orElseThrow().stackPointer() : List.of(),
                    reads,
                    writes));
        }
        return steps;
    }

    private int delay(Behaviour store) {
        return store.storeDelay() != null
                ? store.storeDelay()
                : (int) Math.round(CoreFigure.find(model.model().core(), CoreProperty.STORE_FORWARDING).stream()
                        .map(cycles -> cycles - model.model().whole(CoreProperty.LOAD_LATENCY))
                        .findFirst()
                        .orElse(0));
    }

    /** An instruction must not end before a write of its own, and the latency of its other writes must not change by that. */
    private static Behaviour lasting(Behaviour behaviour, Opcode opcode, int cycles) {
        List<Integer> latencies = new ArrayList<>(behaviour.latencies());
        while (latencies.size() < opcode.outputs() + opcode.implicitWrites().size()) {
            latencies.add(behaviour.latency());
        }
        latencies.add(Math.min(cycles, Behaviour.MOST_CYCLES));
        return behaviour.withLatencies(latencies);
    }

    /** A fused branch takes no slot, and the first to name the stack pointer after a push or a pop takes more. */
    private Behaviour inFrontEnd(Behaviour behaviour, List<Effects.Effect> found, int at) {
        Effects.Effect own = found.get(at);
        Effects.Fusion before = found.get(Math.floorMod(at - 1, found.size())).fusion();
        if (own.fusion() == Effects.Fusion.BRANCH
                && ((before == Effects.Fusion.COMPARE && has(CoreProperty.COMPARE_FUSION))
                        || (before == Effects.Fusion.ARITHMETIC && has(CoreProperty.ARITHMETIC_FUSION)))) {
            return behaviour.with(0, List.of());
        }
        boolean synchronises = (own.stack() == Effects.Stack.READS || own.stack() == Effects.Stack.WRITES)
                && has(CoreProperty.STACK_SYNCHRONISATION)
                && IntStream.range(1, found.size())
                        .mapToObj(back -> found.get(Math.floorMod(at - back, found.size()))
                                .stack())
                        .filter(stack -> stack != Effects.Stack.NOT_AT_ALL)
                        .limit(1)
                        .anyMatch(stack -> stack == Effects.Stack.PUSH_OR_POP);
        if (!synchronises) {
            return behaviour;
        }
        Behaviour larger = behaviour.with(
                behaviour.uops() + model.model().whole(CoreProperty.STACK_SYNCHRONISATION), behaviour.uses());
        return own.stack() == Effects.Stack.WRITES
                ? larger.withLatencies(
                        larger.latencies().stream().map(cycles -> cycles + 1).toList())
                : larger;
    }
}
