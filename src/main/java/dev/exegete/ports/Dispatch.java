package dev.exegete.ports;

import dev.exegete.measurement.Repeatability;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the dispatch slots that instructions take, from how they slow a stream of NOPs that fills the front end. */
final class Dispatch {

    /** The stream has to take longer than the instruction would by itself. */
    private static final double MARGIN = 1.3;
    /** With twelve rounds, a body fills whole cycles at most widths. */
    private static final int ROUNDS = 12;
    /** Twice this many instructions fit in every uop cache. */
    private static final int LONGEST_BODY = 600;
    /** The error of a reading, as a share of it. */
    private static final double ERROR = 0.006;

    /** Slots per copy without its companions, and how far off that may be. */
    record Slots(double count, double error) {
        static Slots atMost(double most) {
            double half = Math.max(2, most / 2);
            return new Slots(half, half);
        }

        OptionalInt whole() {
            return error < 2 * PortHeuristics.SLOT_TOLERANCE
                            && Math.abs(count - Math.rint(count)) <= PortHeuristics.SLOT_TOLERANCE
                    ? OptionalInt.of((int) Math.round(count))
                    : OptionalInt.empty();
        }

        boolean isOne() {
            return whole().orElse(0) == 1;
        }
    }

    private final Core core;
    private final double nopRate;
    private final double width;
    private final @Nullable String yardstick;

    /**
     * NOPs run a little short of their rate, which adds up in a long stream. So each stream is also timed with the
     * {@code yardstick}, an instruction of one slot, once one is known.
     */
    Dispatch(Core core, double nopRate, double width, @Nullable String yardstick) {
        this.yardstick = yardstick;
        this.core = core;
        this.nopRate = nopRate;
        this.width = width;
    }

    /**
     * Missing for an instruction that is too slow for any stream to outlast. Microcode ends a cycle of dispatch and wastes
     * the rest of it, so whatever is not one slot is tried again with a slot less, and the cheaper stream counts.
     */
    Map<Profile, Slots> of(List<Profile> profiles) {
        Map<Profile, Slots> slots = new LinkedHashMap<>();
        profiles.stream().filter(this::hasRoomForOne).forEach(profile -> slots.put(profile, new Slots(1, 0)));
        slots.putAll(measure(
                profiles.stream().filter(profile -> !slots.containsKey(profile)).toList(), 0));
        List<Profile> unclear = profiles.stream()
                .filter(profile ->
                        !slots.containsKey(profile) || !slots.get(profile).isOne())
                .toList();
        measure(unclear, 1)
                .forEach((profile, again) ->
                        slots.merge(profile, again, (one, other) -> other.count() < one.count() ? other : one));
        return slots;
    }

    /**
     * The place of the filler to use: the fastest, unless NOPs fuse in pairs and a move takes a whole slot. On Zen 4 a vector instruction
     * costs a stream of fused NOPs three of them, and an integer one two.
     *
     * @param rates each filler's copies a cycle
     */
    static int filler(List<Double> rates, boolean lastIsMove) {
        double best = Collections.max(rates);
        // A move that is not eliminated makes a chain, which runs once a cycle.
        return lastIsMove && rates.getLast() > 2 && Repeatability.agree(2 * rates.getLast(), best)
                ? rates.size() - 1
                : IntStream.range(0, rates.size())
                        .filter(place -> Repeatability.agree(rates.get(place), best))
                        .findFirst()
                        .orElseThrow();
    }

    /** Whether it runs by itself too fast to take two slots. */
    private boolean hasRoomForOne(Profile profile) {
        return profile.throughput() * PortHeuristics.RATE_TOLERANCE * width - profile.companions() < 2;
    }

    /** One stream for each instruction, with {@code attempt} slots less than whole cycles of NOPs. */
    Map<Profile, Slots> measure(List<Profile> profiles, int attempt) {
        Map<Profile, PortExperiment.Mix> mixes = new LinkedHashMap<>();
        for (Profile profile : profiles) {
            int perCycle = (int) nopRate;
            // Whole cycles, and an even number of NOPs, since some cores fuse them in pairs.
            int step = perCycle * (1 + perCycle % 2);
            int nops = step * (int) Math.ceil(Math.max(2, MARGIN * profile.throughput()) * nopRate / step)
                    - (int) ((profile.companions() + attempt) * nopRate / width);
            if (nops > 0 && nops < LONGEST_BODY) {
                mixes.put(
                        profile,
                        new PortExperiment.Mix(
                                List.of(new PortExperiment.Term(profile.key(), 1)),
                                nops,
                                Math.clamp(LONGEST_BODY / (nops + 1), 1, ROUNDS),
                                0));
            }
        }
        Map<PortExperiment, Double> times = core.time(mixes.values().stream()
                .flatMap(mix -> Stream.concat(Stream.of(mix), controls(mix)))
                .toList());
        Map<Profile, Slots> slots = new LinkedHashMap<>();
        mixes.forEach((profile, mix) -> {
            Double cycles = times.get(mix);
            if (cycles != null) {
                double stream = controls(mix)
                        .map(times::get)
                        .filter(Objects::nonNull)
                        .mapToDouble(control -> control - 1 / width)
                        .min()
                        .orElse(mix.nops() / nopRate);
                double count = (cycles - stream) * width - profile.companions();
                double error = ERROR * cycles * width;
                // Less than a slot shows only that the stream itself was slow.
                if (count + Math.max(2 * error, PortHeuristics.SLOT_TOLERANCE) >= 1) {
                    slots.put(profile, new Slots(Math.max(1, count), error));
                }
            }
        });
        return slots;
    }

    private Stream<PortExperiment.Mix> controls(PortExperiment.Mix mix) {
        return Stream.ofNullable(yardstick)
                .map(key ->
                        new PortExperiment.Mix(List.of(new PortExperiment.Term(key, 1)), mix.nops(), mix.rounds(), 0));
    }
}
