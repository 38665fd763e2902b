package dev.exegete.ports;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the dispatch slots that instructions take, from how they slow a stream of NOPs that fills the front end. */
final class Dispatch {
    /** How far from a whole number of slots a reading may be. */
    static final double TOLERANCE = 0.35;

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
        OptionalInt whole() {
            return error < 2 * TOLERANCE && Math.abs(count - Math.rint(count)) <= TOLERANCE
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
        Map<Profile, Slots> slots = measure(profiles, 0);
        List<Profile> unclear = profiles.stream()
                .filter(profile ->
                        !slots.containsKey(profile) || !slots.get(profile).isOne())
                .toList();
        measure(unclear, 1)
                .forEach((profile, again) ->
                        slots.merge(profile, again, (one, other) -> other.count() < one.count() ? other : one));
        return slots;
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
                slots.put(profile, new Slots(count < 1 && count + 2 * error >= 1 ? 1 : count, error));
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
