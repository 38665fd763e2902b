package dev.exegete.profile.copies;

import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.TraceCode;
import dev.exegete.linux.Mapping;
import dev.exegete.linux.ThreadSample;
import dev.exegete.llvm.Bytes;
import dev.exegete.profile.sampling.ProcessCode;
import dev.exegete.profile.sampling.ProgramLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs the experiments of one window, each on a copy of its own, and enters what they show. */
final class Examination {
    /** A trace stands for those parts of its window that have this share of their branches in common with it. */
    private static final double LIKE_WORK = 0.6;

    private static final int MOST_ACCESSES = 256;
    private static final int STACK_BYTES = 1 << 14;

    private final Window window;
    private final ProgramCode program;
    private final ProcessCode code;
    private final Ledger ledger;

    Examination(Window window, ProgramCode program, ProcessCode code, Ledger ledger) {
        this.window = window;
        this.program = program;
        this.code = code;
        this.ledger = ledger;
    }

    /** Gives the reason if it counts nothing. */
    Optional<String> run() throws IOException {
        if (window.calm() == window.samples().size()) {
            return Optional.of("the program took page faults all through its window, or stopped running");
        }
        ClockRate clock;
        Counts counts;
        try (Copy copy = window.copy().fork()) {
            clock = ledger.add(ClockRate.of(copy, program));
            counts = Counting.of(copy, program, window);
        }
        if (counts.stretches().isEmpty()) {
            return Optional.of(
                    "no copy could follow the program, which may write shared memory, call the kernel often, or depend on other threads or the time");
        }
        Map<ProgramLoop, LoopCount> loops = LoopCount.of(counts, code);
        ledger.add(loops, counts.whole().samples().size());
        if (ledger.wantsTrace(loops)) {
            explain(counts, loops, clock);
        }
        return Optional.empty();
    }

    private void explain(Counts counts, Map<ProgramLoop, LoopCount> loops, ClockRate clock) throws IOException {
        Trace trace;
        try (Copy copy = window.copy().fork()) {
            Set<Long> heads = loops.values().stream()
                    .filter(loop -> loop.samples > 0 && loop.heads.size() == 1)
                    .flatMap(loop -> loop.heads.stream())
                    .collect(Collectors.toSet());
            trace = Trace.of(copy, program, counts, heads);
        }
        trace.states().forEach((head, state) -> enterIteration(trace, head, state));
        Blame blame = new Blame(trace, code, callers(), Mapping.of(window.copy().id()));
        Optional<Replay> replay = Replay.of(window.copy(), program, trace, blame);
        int fewest = program.replaying(window.copy().workspace()).fewestClockSteps();
        if (replay.isPresent() && replay.get().clockSteps() < fewest) {
            ledger.note(
                    "this machine's clock is too coarse to tell the cache misses of some loops from their mispredictions");
            return;
        }
        OptionalDouble observed = counts.periodsPerInstruction(trace.branches(), LIKE_WORK).stream()
                .map(periods -> periods * clock.cyclesPerPeriod())
                .findFirst();
        double coldLines = (double) blame.coldLines / blame.whole.instructions;
        Optional<Losses> found = replay.flatMap(times -> Losses.of(times, clock.cyclesPerTick(), observed, coldLines));
        found.ifPresent(losses -> blame.loops.forEach(
                (loop, own) -> ledger.update(loop, record -> record.add(losses, own, blame.whole, code))));
    }

    private List<Long> callers() throws IOException {
        List<Long> registers = program.threads().sampled(window.copy().start());
        Bytes stack =
                window.copy().memory().read(registers.get(program.sampled().stackPointer()), STACK_BYTES);
        ThreadSample first = window.samples().getFirst();
        return code.frames(new ThreadSample(first.pid(), first.tid(), first.nanos(), registers, stack)).stream()
                .skip(1)
                .toList();
    }

    private void enterIteration(Trace trace, long head, Trace.State state) {
        ProcessCode.Location at = code.at(head);
        List<Long> registers = program.sampled().byDwarfNumber().stream()
                .map(state.registers()::get)
                .toList();
        for (ProgramLoop loop : at.loops()) {
            if (loop.heads().contains(at.address())) {
                List<LoopEvidence.Access> accesses = accesses(trace, state.step(), loop);
                ledger.update(loop, record -> record.setIteration(registers, accesses));
            }
        }
    }

    /** Those of the loop's own instructions, from a step to the next at the same place. */
    private List<LoopEvidence.Access> accesses(Trace trace, int first, ProgramLoop loop) {
        List<LoopEvidence.Access> accesses = new ArrayList<>();
        int end = Math.min(trace.steps(), first + MOST_ACCESSES);
        for (int step = first; step < end && (step == first || trace.number(step) != trace.number(first)); step++) {
            List<Long> addresses = trace.addresses(step);
            for (int nth = 0; nth < addresses.size(); nth++) {
                TraceCode.Access access = trace.block(step).accesses().get(nth);
                ProcessCode.Location at = code.at(access.place());
                if (at.loops().contains(loop)) {
                    accesses.add(new LoopEvidence.Access(at.address(), addresses.get(nth), access.writes()));
                }
            }
        }
        return accesses;
    }
}
