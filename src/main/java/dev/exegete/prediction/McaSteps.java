package dev.exegete.prediction;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Step;
import dev.exegete.measurement.Limit;
import dev.exegete.scheduling.Behaviour;
import dev.exegete.scheduling.CoreFigure;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.semantics.Aliasing;
import dev.exegete.semantics.Dependences;
import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.Comparator;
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
    private final Optional<Semantics> semantics;
    private final Map<Integer, Opcode> opcodes = new ConcurrentHashMap<>();

    /** Without semantics, only destinations are added. */
    public McaSteps(Llvm llvm, LoadedModel model, Optional<Semantics> semantics) {
        this.llvm = llvm;
        this.model = model;
        this.semantics = semantics;
    }

    /** For instructions from assembly, where equal distances name one symbol: as if all of them ended at one place. */
    public List<Step> ofAssembly(List<Inst> insts) {
        List<Operation> code = llvm.encode(insts).stream()
                .map(encoding -> encoding instanceof Encoding.Encoded own
                        ? operation(own.bytes(), -own.bytes().size())
                        : Operation.UNKNOWN)
                .toList();
        return steps(insts, code);
    }

    List<Step> ofCode(List<Placed> code) {
        return steps(
                code.stream().map(Placed::inst).toList(),
                code.stream()
                        .map(each -> operation(each.bytes(), each.offset()))
                        .toList());
    }

    private Operation operation(Bytes instruction, int address) {
        return semantics.map(known -> known.of(instruction, address, Map.of())).orElse(Operation.UNKNOWN);
    }

    private boolean has(CoreProperty property) {
        return whole(property) > 0;
    }

    private int whole(CoreProperty property) {
        return model.model().whole(property);
    }

    private Opcode opcode(Inst inst) {
        return opcodes.computeIfAbsent(
                inst.opcode(), id -> llvm.describe(List.of(id)).getFirst());
    }

    private Inst asRun(List<Inst> insts, Operation operation, int at) {
        Inst inst = insts.get(at);
        if (semantics.isEmpty()) {
            return inst;
        }
        String name = opcode(inst).name();
        if (operation.is(Operation.Trait.LOCKED)) {
            name = semantics.get().locked(name);
        } else if (at > 0) {
            name = semantics.get().after(opcode(insts.get(at - 1)).name(), name);
        }
        if (!model.model().opcodes().containsKey(name)) {
            return inst;
        }
        return new Inst(llvm.tables().findOpcode(name).orElse(inst.opcode()), inst.prefixes(), inst.operands());
    }

    /** A prefix on a line of its own is a part of the next instruction. */
    private Behaviour behaviour(Inst inst) {
        String name = opcode(inst).name();
        if (semantics.isPresent() && semantics.get().joinsNext(name)) {
            return Behaviour.plain(0, List.of(0), Map.of(), List.of());
        }
        return model.behaviour(inst).orElseThrow(() -> new BadInputException("the model has no class for " + name));
    }

    /**
     * MCA issues no instruction before its producers, however late it needs their values, and so puts a load on a chain that only
     * its other operand is on. A load from an address that stands still or steps is over by then.
     */
    private static Behaviour withLoadAhead(Behaviour behaviour, int at, Inductions inductions) {
        Operation operation = inductions.code().get(at);
        boolean ahead = operation.loads()
                && !operation.stores()
                && inductions.uses().stream()
                        .filter(use -> use.instruction() == at)
                        .allMatch(use -> use.access().lanes().isEmpty()
                                && inductions.step(use.address()).isPresent());
        int load = Stream.concat(
                        behaviour.advances().values().stream(), Stream.ofNullable(behaviour.destinationAdvance()))
                .min(Comparator.naturalOrder())
                .orElse(0);
        return ahead ? behaviour.sooner(load) : behaviour;
    }

    private static Limit.Kind throughMemory(Operation load, boolean stalls) {
        if (load.is(Operation.Trait.LOCKED)) {
            return Limit.Kind.LOCKED;
        }
        return stalls ? Limit.Kind.STORE_FORWARDING : Limit.Kind.MEMORY_DEPENDENCE;
    }

    private List<Step> steps(List<Inst> insts, List<Operation> code) {
        List<Inst> run = IntStream.range(0, insts.size())
                .mapToObj(at -> asRun(insts, code.get(at), at))
                .toList();
        List<Behaviour> classes = run.stream().map(this::behaviour).toList();
        var inductions = new Inductions(code, semantics.map(Semantics::flags).orElse(-1));
        var dependences = new Dependences(inductions, Aliasing.certain(inductions), 1);
        // Each store that a load waits for writes a register of its own, for as long as there are any.
        Iterator<Register> spare =
                semantics.map(Semantics::spareRegisters).orElse(List.of()).iterator();
        Map<Integer, Register> cells = new HashMap<>();
        Map<Integer, List<Integer>> sources = new HashMap<>();
        for (Dependences.Edge edge : dependences.throughMemory()) {
            // A register holds only what the store wrote last.
            boolean latest = edge.distance() == 0 || edge.from() >= edge.to();
            if (latest && (cells.containsKey(edge.from()) || spare.hasNext())) {
                cells.computeIfAbsent(edge.from(), _ -> spare.next());
                sources.computeIfAbsent(edge.to(), _ -> new ArrayList<>()).add(edge.from());
            }
        }

        List<Step> steps = new ArrayList<>();
        for (int at = 0; at < insts.size(); at++) {
            List<Integer> stores = sources.getOrDefault(at, List.of());
            int early = stores.stream()
                    .mapToInt(store -> Math.max(0, -delay(classes.get(store))))
                    .min()
                    .orElse(0);
            // A load that no store can forward to waits until they have reached the cache.
            int penalty = whole(CoreProperty.FAILED_FORWARDING) - whole(CoreProperty.LOAD_LATENCY);
            int stall = dependences.isPieced(at) ? Math.max(0, penalty) : 0;

            Behaviour behaviour = inFrontEnd(classes.get(at).sooner(stall > 0 ? 0 : early), code, at);
            if (stores.isEmpty() && model.isMeasured(run.get(at))) {
                behaviour = withLoadAhead(behaviour, at, inductions);
            }
            List<Step.Read> reads = new ArrayList<>();
            Limit.Kind cause = throughMemory(code.get(at), stall > 0);
            stores.forEach(store -> reads.add(new Step.Read(requireNonNull(cells.get(store)), -stall, cause)));
            Inst inst = insts.get(at);
            if (behaviour.destinationAdvance() != null && inst.operands().getFirst() instanceof Register destination) {
                reads.add(new Step.Read(destination, behaviour.destinationAdvance(), Limit.Kind.FALSE_DEPENDENCE));
            }
            int written = Math.max(0, delay(classes.get(at)));
            List<Step.Write> writes = Stream.ofNullable(cells.get(at))
                    .map(cell -> new Step.Write(cell, written))
                    .toList();
            boolean engine = code.get(at).is(Operation.Trait.PUSHES_OR_POPS) && has(CoreProperty.STACK_ENGINE);
            List<Register> unwritten = engine ? semantics.orElseThrow().stackPointer() : List.of();
            steps.add(new Step(
                    writes.isEmpty() ? behaviour : lasting(behaviour, opcode(inst), written),
                    model.forwarding(run.get(at)),
                    unwritten,
                    reads,
                    writes));
        }
        return steps;
    }

    /** The cycles by which a store makes its reload take longer than any load. */
    int delay(Behaviour store) {
        return store.storeDelay() != null
                ? store.storeDelay()
                : (int) Math.round(CoreFigure.find(model.model().core(), CoreProperty.STORE_FORWARDING).stream()
                        .map(cycles -> cycles - whole(CoreProperty.LOAD_LATENCY))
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
    private Behaviour inFrontEnd(Behaviour behaviour, List<Operation> code, int at) {
        Operation own = code.get(at);
        Operation before = code.get(Math.floorMod(at - 1, code.size()));
        boolean fuses = (before.is(Operation.Trait.FUSES_AS_COMPARE) && has(CoreProperty.COMPARE_FUSION))
                || (before.is(Operation.Trait.FUSES_AS_ARITHMETIC) && has(CoreProperty.ARITHMETIC_FUSION));
        if (fuses && own.isConditional() && own.refusal().isEmpty()) {
            return behaviour.with(0, List.of());
        }
        int stack = semantics.stream()
                .flatMapToInt(known -> known.stackPointer().stream().flatMapToInt(name -> known.number(name).stream()))
                .findFirst()
                .orElse(-1);
        boolean synchronises = own.touches(stack)
                && !own.is(Operation.Trait.PUSHES_OR_POPS)
                && has(CoreProperty.STACK_SYNCHRONISATION)
                && IntStream.range(1, code.size())
                        .mapToObj(back -> code.get(Math.floorMod(at - back, code.size())))
                        .filter(earlier -> earlier.touches(stack))
                        .limit(1)
                        .anyMatch(earlier -> earlier.is(Operation.Trait.PUSHES_OR_POPS));
        if (!synchronises) {
            return behaviour;
        }
        Behaviour larger =
                behaviour.with(behaviour.uops() + whole(CoreProperty.STACK_SYNCHRONISATION), behaviour.uses());
        return own.writes().contains(stack)
                ? larger.withLatencies(
                        larger.latencies().stream().map(cycles -> cycles + 1).toList())
                : larger;
    }
}
