package dev.exegete.profile.copies;

import dev.exegete.isa.ProgramCode;
import dev.exegete.isa.SampledRegisters;
import dev.exegete.isa.TraceCode;
import dev.exegete.linux.ThreadSample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Counts what the program did between its samples. A copy does the same work, on code that counts, and stops wherever its registers
 * and the top of its stack are those of the next sample. So the time is the program's own, and only the counts are the copy's.
 */
final class Counting {
    /** A state that has not come again over so many samples shows that states tell moments apart. */
    private static final int PROOF_SAMPLES = 6;

    /** A short loop counts many times slower than it runs, and a part of its window is enough. */
    private static final long ENOUGH_NANOS = 150_000_000;

    private static final long SLOW_SAMPLE_NANOS = 3_000_000;
    private static final int ENOUGH_SAMPLES = 40;

    /** A block starts wherever a sample is watched for, and each block slows a short loop. */
    private static final int APART_BYTES = 48;

    private static final long MOST_NANOS = 2_000_000_000;

    /** How a copy's run towards a sample ends. */
    private enum Outcome {
        REACHED,
        /** At a system call that cannot be answered. */
        CALL,
        /** By a fault, an instruction that it must not run, or a time-out. */
        CUT_SHORT
    }

    private final Copy copy;
    private final Window window;
    private final Translation translation;
    private final TraceCode code;
    private final List<ThreadSample> samples;
    private final SampledRegisters layout;

    /** Where samples are watched for. */
    private final Set<Long> places;

    /** By the address of their traps, the samples that the copy is watched for. */
    private final Map<Long, Integer> guards = new HashMap<>();

    private final List<Counts.Mark> marks = new ArrayList<>();

    /** A sample that has been reached, and is still watched for. */
    private OptionalInt probe = OptionalInt.empty();

    private boolean distinct;

    private Counting(Copy copy, ProgramCode program, Window window) throws IOException {
        this.copy = copy;
        this.window = window;
        samples = window.samples();
        layout = program.sampled();
        places = watched();
        translation = new Translation(copy, program, places::contains, false);
        code = translation.code();
    }

    private Set<Long> watched() {
        Map<Long, Long> frequency = samples.stream().collect(Collectors.groupingBy(this::place, Collectors.counting()));
        NavigableSet<Long> kept = new TreeSet<>();
        for (long place : frequency.keySet().stream()
                .sorted(Comparator.comparing(frequency::get).reversed())
                .toList()) {
            if (kept.subSet(place - APART_BYTES, place + APART_BYTES).isEmpty()) {
                kept.add(place);
            }
        }
        return kept;
    }

    /** Uses up the copy. */
    static Counts of(Copy copy, ProgramCode program, Window window) throws IOException {
        return new Counting(copy, program, window).count();
    }

    private Counts count() throws IOException {
        long start = System.nanoTime();
        for (int next = 0; next < samples.size(); next++) {
            long place = place(samples.get(next));
            if (!places.contains(place) || translation.blockAt(place).block().interruptible()) {
                continue;
            }
            long before = System.nanoTime();
            Outcome outcome = reach(next, start + MOST_NANOS);
            if (outcome != Outcome.REACHED) {
                // One that has come to a system call is not going round and round. Any other end may lie within its
                // first round.
                distinct |= outcome == Outcome.CALL
                        && probe.isPresent()
                        && marks.getLast().sample() > probe.getAsInt();
                break;
            }
            if (next < window.calm() - 1) {
                continue;
            }
            marks.add(new Counts.Mark(next, translation.counters()));
            distinct |= probe.isPresent()
                    && marks.size() > PROOF_SAMPLES
                    && marks.get(marks.size() - 1 - PROOF_SAMPLES).sample() >= probe.getAsInt();
            if (distinct) {
                dropProbe();
            } else if (probe.isEmpty()) {
                probe = OptionalInt.of(next);
            }
            long now = System.nanoTime();
            if (next - window.calm() >= ENOUGH_SAMPLES
                    && now - start > ENOUGH_NANOS
                    && now - before > SLOW_SAMPLE_NANOS) {
                break;
            }
        }
        // A window with few marks may end before the proof does.
        distinct |= probe.isPresent() && marks.getLast().sample() - probe.getAsInt() > samples.size() / 2;
        return Counts.between(List.copyOf(translation.blocks()), distinct ? marks : List.of(), samples);
    }

    private Outcome reach(int wanted, long deadline) throws IOException {
        watch(wanted);
        while (System.nanoTime() < deadline) {
            OptionalLong trap = translation.run();
            Integer guarded = trap.isPresent() ? guards.get(trap.getAsLong()) : null;
            if (guarded == null) {
                if (trap.isEmpty() || !translation.isCall(trap.getAsLong())) {
                    return Outcome.CUT_SHORT;
                }
                if (translation.answer(trap.getAsLong(), window.files())) {
                    continue;
                }
                return Outcome.CALL;
            }
            ThreadSample sample = samples.get(guarded);
            translation.resumeAt(body(guarded));
            long stackPointer = sample.registers().get(layout.stackPointer());
            if (copy.memory().read(stackPointer, sample.stack().size()).equals(sample.stack())) {
                if (guarded == wanted) {
                    unwatch(wanted);
                    return Outcome.REACHED;
                }
                dropProbe();
                watch(wanted);
            }
        }
        return Outcome.CUT_SHORT;
    }

    /** Has the copy trap at a sample's state, and at the probe's. Where both are at one instruction, one guard leads to the other. */
    private void watch(int wanted) throws IOException {
        long entry = guard(wanted, body(wanted));
        translation.link(slot(wanted), entry);
        if (probe.isPresent()) {
            int other = probe.getAsInt();
            translation.link(slot(other), guard(other, slot(other) == slot(wanted) ? entry : body(other)));
        }
    }

    private long guard(int sample, long back) throws IOException {
        List<Long> state = samples.get(sample).registers();
        List<Long> unlike = samples.get((sample + 1) % samples.size()).registers();
        long at = translation.append(place -> code.guard(state, unlike, place, back));
        guards.put(at, sample);
        return at + code.trapBytes();
    }

    private void dropProbe() throws IOException {
        if (probe.isPresent()) {
            unwatch(probe.getAsInt());
        }
        probe = OptionalInt.empty();
    }

    private void unwatch(int sample) throws IOException {
        copy.memory().write(slot(sample), code.idleSlot());
    }

    private long slot(int sample) throws IOException {
        return translation.blockAt(place(samples.get(sample))).at();
    }

    private long body(int sample) throws IOException {
        return slot(sample) + code.idleSlot().size();
    }

    private long place(ThreadSample sample) {
        return sample.registers().get(layout.programCounter());
    }
}
