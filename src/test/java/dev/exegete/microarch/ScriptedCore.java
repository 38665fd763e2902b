package dev.exegete.microarch;

import dev.exegete.isa.CoreProbes.Piece;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * A core without buffers, whose loops take as long as the tightest of its limits: slots, fetch, accesses and chains. With no
 * effects it is as plain as a core can be.
 */
record ScriptedCore(int width, Set<Effect> effects) implements Probe.Timer {
    enum Effect {
        UOP_CACHE,
        PREFIX_STALL,
        WIDE_IMMEDIATES_TAKE_TWO,
        QUICK_JUMPS,
        FETCH_BY_LINES,
        TWO_BRANCH_PORTS,
        FUSES_COMPARE,
        FUSES_ARITHMETIC,
        FUSES_TEST,
        FUSES_AND,
        FUSES_OR,
        FUSES_INCREMENT,
        FUSES_MEMORY_COMPARE,
        FUSES_MEMORY_IMMEDIATE_COMPARE,
        FUSES_NOPS,
        MICRO_FUSION,
        INDEXED_MICRO_FUSION,
        RENAMES_BY_PREDICTION,
        RENAMES_BY_OPERANDS,
        RENAMES_STACK,
        SLOW_INDEX,
        SLOW_SCALE,
        SLOW_SEGMENT,
        QUICK_POINTERS,
        THREE_ACCESSES,
        PAIRS_STORES,
        MERGES_STORES,
        MERGES_BYTES,
        SLOW_FORWARDS,
        FEW_WAITING_LOADS,
        FEW_PASSING_LOADS,
        SPLITS_SUMS,
        WIDE_FETCH,
        PORTS_AT_DISPATCH,
        QUICK_LOCKS,
        DOMAINS,
        SHARED_RESULT_BUS,
        ELIMINATES_MOVES,
        IDIOMS,
        FOLDS_IMMEDIATES,
        STACK_ENGINE
    }

    /** A piece that takes a slot here and nothing else. */
    private static final Piece FILLER = Piece.WAITER;

    private static final int LOAD = 5;
    private static final int FORWARDING = 6;
    private static final int PENALTY = 15;

    private static final Set<Piece> STORES =
            EnumSet.of(Piece.STORE_AT, Piece.VECTOR_STORE_AT, Piece.WORD_STORE_AT, Piece.BYTE_STORE_AT);

    private record Step(Piece piece, int offset) {}

    @Override
    public Map<Probe, Double> time(List<Probe> probes) {
        Random noise = new Random(0);
        return probes.stream()
                .distinct()
                .collect(Collectors.toMap(probe -> probe, probe -> time(probe) * (1 + 0.001 * noise.nextGaussian())));
    }

    private double time(Probe probe) {
        List<Step> steps = probe.runs().stream()
                .flatMap(run ->
                        Collections.nCopies(run.copies(), new Step(run.piece().orElse(FILLER), run.offset())).stream())
                .toList();
        return DoubleStream.of(
                        slots(probe, steps) / width, fetch(probe, steps), accesses(steps), ports(steps), chain(steps))
                .max()
                .orElseThrow();
    }

    private double either(Effect effect, double with, double without) {
        return effects.contains(effect) ? with : without;
    }

    private static long count(List<Step> steps, Piece... pieces) {
        Set<Piece> wanted = EnumSet.of(pieces[0], pieces);
        long count = 0;
        for (Step step : steps) {
            count += wanted.contains(step.piece) ? 1 : 0;
        }
        return count;
    }

    private double slots(Probe probe, List<Step> steps) {
        double slots = probe.shape().isLoop() ? 1 : 0;
        for (int at = 0; at < steps.size(); at++) {

            slots += switch (steps.get(at).piece) {
                case BRANCH ->
                    steps.get(at - 1).piece == FILLER
                            ? 1
                            : either(Effect.valueOf("FUSES_" + steps.get(at - 1).piece), 0, 1);
                case NOP -> either(Effect.FUSES_NOPS, 0, 1);
                case LOAD_OPERATE, STORE_AT -> either(Effect.MICRO_FUSION, 1, 2);
                case INDEXED_LOAD_OPERATE, INDEXED_STORE_AT, INDEXED_THREE_OPERAND ->
                    either(Effect.INDEXED_MICRO_FUSION, 1, 2);
                case UPDATE_AT -> either(Effect.MICRO_FUSION, 2, 4);
                case INDEXED_UPDATE_AT -> either(Effect.INDEXED_MICRO_FUSION, 2, 4);
                case READ_STACK -> either(Effect.STACK_ENGINE, 2, 1);
                case THREE_PART_SUM -> either(Effect.SPLITS_SUMS, 2, 1);
                case MOVES -> 2;
                default -> 1;
            };
        }
        return slots;
    }

    private double fetch(Probe probe, List<Step> steps) {
        if (!probe.shape().isLoop()) {
            return 0;
        }
        boolean cached = effects.contains(Effect.UOP_CACHE) && steps.size() <= 1536;
        double jump = either(Effect.QUICK_JUMPS, 1, 2);
        double cycles = steps.stream()
                .mapToDouble(step -> switch (step.piece) {
                    case LONG_NOP -> cached ? 0 : 8 / 16.0;
                    case ZERO_IDIOM, LENGTH_KEEPING -> cached || steps.getFirst().piece == Piece.JUMP ? 0 : 1 / 3.0;
                    case LENGTH_CHANGING -> cached ? 0 : 1 / 3.0 + either(Effect.PREFIX_STALL, 3, 0);
                    case WIDE_IMMEDIATE -> either(Effect.WIDE_IMMEDIATES_TAKE_TWO, 2, 1) / width;
                    case JUMP -> jump;
                    case FOUR_BRANCHES -> 4 / either(Effect.TWO_BRANCH_PORTS, 2, 1);
                    case THREE_FUSED_BRANCHES -> 3 / either(Effect.TWO_BRANCH_PORTS, 2, 1);
                    default -> 0;
                })
                .sum();
        if (count(steps, Piece.JUMP) > 0) {
            cycles += Math.ceil((count(steps, Piece.ZERO_IDIOM) + 1) / either(Effect.WIDE_FETCH, 8, 6));
        }
        return Math.max(cycles, jump + (probe.shape() == Probe.Shape.LOOP ? 0 : either(Effect.FETCH_BY_LINES, 1, 0)));
    }

    /** Three vector ports, of which two can saturate. */
    private double ports(List<Step> steps) {
        double many = count(steps, Piece.MANY_PORTS);
        double fewer = count(steps, Piece.FEWER_PORTS);
        return Math.max((many + fewer) / 3, fewer / 2)
                * (many * fewer > 0 ? either(Effect.PORTS_AT_DISPATCH, 1.25, 1) : 1);
    }

    private double accesses(List<Step> steps) {
        List<Step> stores =
                steps.stream().filter(step -> STORES.contains(step.piece)).toList();
        int block = (int) either(Effect.MERGES_STORES, 32, 64);
        double most = either(Effect.MERGES_STORES, 4, either(Effect.PAIRS_STORES, 2, 1));
        int commits = 0;
        int held = 0;
        for (int at = 0; at < stores.size(); at++) {
            boolean joins = at > 0 && held < most && stores.get(at).offset / block == stores.get(at - 1).offset / block;
            held = joins ? held + 1 : 1;
            commits += joins ? 0 : 1;
        }
        double loads =
                count(steps, Piece.LOAD_AT, Piece.VECTOR_LOAD_AT, Piece.RELOAD_AT) + 4 * count(steps, Piece.LOAD_CHAIN);
        double ports = either(Effect.THREE_ACCESSES, 3, 2);
        return Math.max(commits, Math.max(stores.size() / 2.0, (loads + stores.size()) / ports));
    }

    /** From a store to its reload. The predictor tracks 16 pairs, with up to 8 stores within each. */
    private double reload(List<Step> steps, Piece piece) {
        boolean predicted = effects.contains(Effect.RENAMES_BY_PREDICTION)
                && count(steps, piece) <= 16
                && count(steps, Piece.STORE_AT) <= 8;
        boolean stack =
                effects.contains(Effect.RENAMES_STACK) && (piece == Piece.STACK_FORWARD || piece == Piece.PUSH_POP);
        boolean mirrored = effects.contains(Effect.RENAMES_BY_OPERANDS)
                && piece != Piece.FORWARD
                && piece != Piece.ALIASED_FORWARD;
        return predicted || stack || mirrored ? 0 : FORWARDING;
    }

    private double chain(List<Step> steps) {
        if (effects.contains(Effect.IDIOMS) && count(steps, Piece.ZERO_IDIOM, Piece.BREAKER) > 0) {
            return count(steps, Piece.PRODUCT, Piece.VECTOR_PRODUCT);
        }
        boolean crosses = count(steps, Piece.FLOAT_PRODUCT, Piece.FLOAT_SUM, Piece.FLOAT_LOGIC, Piece.FLOAT_SHUFFLE) > 0
                && count(steps, Piece.INTEGER_SUM, Piece.INTEGER_LOGIC, Piece.INTEGER_SHUFFLE) > 0;
        double branch = count(steps, Piece.RANDOM_BITS) * (1.5 + PENALTY / 2.0)
                + count(steps, Piece.ZERO_BITS)
                + 2 * count(steps, Piece.ONE_BITS);
        Map<Piece, Double> latencies = new EnumMap<>(Piece.class);
        return (crosses ? either(Effect.DOMAINS, 2, 0) : 0)
                + branch * count(steps, Piece.BRANCH_ON_BIT)
                + steps.stream()
                        .filter(step -> step.offset == 0)
                        .mapToDouble(step -> latencies.computeIfAbsent(step.piece, piece -> latency(steps, piece)))
                        .sum();
    }

    private double latency(List<Step> steps, Piece piece) {
        return switch (piece) {
            case FORWARD, NEAR_FORWARD, FORWARD_32, ALIASED_FORWARD, INDEXED_FORWARD, STACK_FORWARD, PUSH_POP, RELOAD ->
                reload(steps, piece);
            case UPDATE_AT -> reload(steps, piece) + 1;
            case BYTE_UPDATE_AT -> either(Effect.RENAMES_BY_OPERANDS, 0, FORWARDING) + 1;
            case BYTE_STORE_AT -> either(Effect.MERGES_BYTES, 5, 0);
            case RELOAD_AT -> either(Effect.SLOW_FORWARDS, 1.5, 0);
            case LOAD_CHAIN -> either(Effect.FEW_WAITING_LOADS, 2.5, 0);
            case TRANSFER -> either(Effect.SHARED_RESULT_BUS, 0.5, 0);
            case LATE_STORE -> either(Effect.FEW_PASSING_LOADS, 5, 2);
            case FORWARD_8 -> FORWARDING;
            case VECTOR_FORWARD -> 9;
            case WIDER_LOAD -> 16;
            case LOCKED_UPDATE -> either(Effect.QUICK_LOCKS, 7.5, 18);
            case CHASE -> LOAD + 1;
            case INDEXED_CHASE -> LOAD + either(Effect.SLOW_INDEX, 2, 1);
            case SCALED_CHASE -> LOAD + either(Effect.SLOW_SCALE, 2, 1);
            case SEGMENT_CHASE -> LOAD + either(Effect.SLOW_SEGMENT, 2, 1);
            case POINTER_CHASE -> LOAD - either(Effect.QUICK_POINTERS, 1, 0);
            case PRODUCT, VECTOR_PRODUCT, FLOAT_PRODUCT, FLOAT_SUM -> 3;
            case ARITHMETIC,
                    SELF_MOVE,
                    ADJUST_STACK,
                    FLOAT_LOGIC,
                    FLOAT_SHUFFLE,
                    INTEGER_SUM,
                    INTEGER_LOGIC,
                    INTEGER_SHUFFLE -> 1;
            case MOVES -> either(Effect.ELIMINATES_MOVES, 0, 2);
            case MOVE -> either(Effect.ELIMINATES_MOVES, 0, 1 / 3.0);
            case ADD_IMMEDIATE -> either(Effect.FOLDS_IMMEDIATES, 0, 1);
            case POP -> count(steps, Piece.ADJUST_STACK) > 0 ? 1 : either(Effect.STACK_ENGINE, 0.5, 1);
            default -> 0;
        };
    }
}
