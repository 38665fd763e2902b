package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses SchedRW lists for families of opcodes from the order of the opcodes. Lists are numbered as the opcodes first use them, so each
 * opcode has one that was used before, or the next, and every list is used. Of the ways to meet that, those with the highest scores count.
 * The state of the search is the highest list so far.
 */
final class ListOrder {
    private static final int IMPOSSIBLE = Integer.MIN_VALUE / 4;

    /** A run of opcodes whose lists are known. It can follow a state of {@code least} or more, and brings it up to {@code top}. */
    private static final class Run {
        private int least;
        private int top;

        int after(int state) {
            return Math.max(state, top);
        }
    }

    private static final class Family {
        private final int[] scores;
        private final int slack;
        private final Run next = new Run();

        Family(int[] scores, int slack) {
            this.scores = scores;
            this.slack = slack;
        }
    }

    private final int lists;
    private final Run first = new Run();
    private final List<Family> families = new ArrayList<>();

    ListOrder(int lists) {
        this.lists = lists;
    }

    /** Adds an opcode whose list is known. */
    void known(int list) {
        Run run = families.isEmpty() ? first : families.getLast().next;
        if (list > run.top + 1) {
            run.least = list - 1;
        }
        run.top = Math.max(run.top, list);
    }

    /**
     * Adds the first opcode of a family.
     *
     * @param scores by list
     * @param slack a list still fits if it takes so much off the highest total
     */
    void unknown(int[] scores, int slack) {
        families.add(new Family(scores, slack));
    }

    /** For each family the lists that fit, the likeliest first. If no choice meets the order, all do. */
    List<List<Integer>> fitting() {
        // The highest total of the families from one on, by the state before it.
        int[][] ahead = new int[families.size() + 1][lists];
        Arrays.fill(ahead[families.size()], 0, lists - 1, IMPOSSIBLE);
        for (int at = families.size() - 1; at >= 0; at--) {
            Family family = families.get(at);
            int used = 0;
            for (int state = 0; state < lists; state++) {
                used = Math.max(used, family.scores[state]);
                int fresh = state + 1 < lists
                        ? family.scores[state + 1] + onward(family, state + 1, ahead[at + 1])
                        : IMPOSSIBLE;
                ahead[at][state] = Math.max(IMPOSSIBLE, Math.max(fresh, used + onward(family, state, ahead[at + 1])));
            }
        }
        int best = ahead[0][first.top];
        if (first.least > 0 || best < 0) {
            return Collections.nCopies(
                    families.size(), IntStream.range(0, lists).boxed().toList());
        }
        int[] behind = impossible();
        behind[first.top] = 0;
        List<List<Integer>> fitting = new ArrayList<>();
        for (int at = 0; at < families.size(); at++) {
            Family family = families.get(at);
            int[] totals = totals(family, behind, ahead[at + 1]);
            fitting.add(IntStream.range(0, lists)
                    .filter(list -> totals[list] >= best - family.slack)
                    .boxed()
                    .sorted(Comparator.comparingInt(list -> -totals[list]))
                    .toList());
            behind = past(family, behind);
        }
        return fitting;
    }

    private int[] impossible() {
        int[] totals = new int[lists];
        Arrays.fill(totals, IMPOSSIBLE);
        return totals;
    }

    private static int onward(Family family, int state, int[] ahead) {
        return state < family.next.least ? IMPOSSIBLE : ahead[family.next.after(state)];
    }

    /** By list, the highest total of all families if this one has it. */
    private int[] totals(Family family, int[] behind, int[] ahead) {
        int[] totals = new int[lists];
        int used = IMPOSSIBLE;
        for (int list = lists - 1; list >= 0; list--) {
            int onward = onward(family, list, ahead);
            used = Math.max(used, behind[list] + onward);
            totals[list] = family.scores[list] + Math.max(used, list > 0 ? behind[list - 1] + onward : IMPOSSIBLE);
        }
        return totals;
    }

    /** The highest totals up to and with a family, by the state before the next. */
    private int[] past(Family family, int[] behind) {
        int[] past = impossible();
        int used = 0;
        for (int state = 0; state < lists; state++) {
            used = Math.max(used, family.scores[state]);
            if (state >= family.next.least) {
                int total = Math.max(
                        behind[state] + used, state > 0 ? behind[state - 1] + family.scores[state] : IMPOSSIBLE);
                past[family.next.after(state)] = Math.max(past[family.next.after(state)], total);
            }
        }
        return past;
    }
}
