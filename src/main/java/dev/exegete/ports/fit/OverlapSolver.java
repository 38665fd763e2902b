package dev.exegete.ports.fit;

import dev.exegete.measurement.PortGroup;
import dev.exegete.ports.experiments.PortHeuristics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import org.chocosolver.solver.Model;
import org.chocosolver.solver.search.strategy.Search;
import org.chocosolver.solver.variables.BoolVar;
import org.chocosolver.solver.variables.IntVar;
import org.chocosolver.util.tools.ArrayUtils;

/**
 * The constraint problem of giving each kind of blocker a set of ports, such that mixes of kinds take the times that were seen.
 * A cycle's worth of each of some kinds takes their number of copies over the number of ports that they have between them, unless
 * the front end, a cap or a part of the mix needs longer.
 */
record OverlapSolver(List<Kind> kinds, List<Observation> observations) {
    /**
     * What is known of one kind beforehand.
     *
     * @param rate its copies a cycle, and so its number of ports
     * @param outside the kinds whose sets cannot contain its own
     */
    record Kind(int rate, Set<Integer> outside) {}

    /**
     * A timed mix of a cycle's worth of each of some kinds.
     *
     * @param floor the time that it may take with no port in common
     * @param related whether its kinds are likelier to share ports than not, where timing cannot tell
     */
    record Observation(List<Integer> kinds, OptionalDouble cycles, double floor, boolean related) {}

    /** Costs are thousandths of a cycle. */
    private static final int SCALE = 1000;

    /** A mask for each kind, in the best map and then in those that fit alike. Empty if there is none. */
    List<int[]> solve() {
        Problem problem = new Problem();
        problem.model.setObjective(Model.MINIMIZE, problem.total);
        List<int[]> maps = new ArrayList<>();
        int best = 0;
        while (problem.model.getSolver().solve()) {
            maps = new ArrayList<>(List.of(problem.masks()));
            best = problem.total.getValue();
        }
        Problem alternatives = new Problem();
        alternatives
                .model
                .arithm(alternatives.total, "<=", best + PortHeuristics.FITS_ALIKE)
                .post();
        while (!maps.isEmpty()
                && maps.size() <= PortHeuristics.MOST_ALTERNATIVES
                && alternatives.model.getSolver().solve()) {
            maps.add(alternatives.masks());
        }
        return maps;
    }

    /** For each number of ports that the kinds of a mix may have between them. The least is zero, which keeps the search's bound tight. */
    private int[] costs(Observation seen, int most) {
        int fewest = rates(seen).max().orElseThrow();
        int[] costs = IntStream.rangeClosed(0, most)
                .map(ports -> cost(seen, Math.max(ports, fewest)))
                .toArray();
        int least = Arrays.stream(costs).min().orElseThrow();
        return Arrays.stream(costs).map(cost -> cost - least).toArray();
    }

    private int cost(Observation seen, int union) {
        int copies = rates(seen).sum();
        double needed = (double) copies / union;
        double cycles = seen.cycles().orElse(needed);
        double misfit = PortHeuristics.COST_OF_OVERLAP * Math.max(0, needed - cycles - PortHeuristics.MIX_NOISE)
                + Math.max(0, cycles - Math.max(needed, seen.floor()));
        int tieBreak = seen.related() ? union : PortHeuristics.COST_OF_UNRELATED_PORT * Math.max(0, copies - union);
        return (int) (SCALE * misfit) + (seen.kinds().size() > 2 ? 0 : tieBreak);
    }

    private IntStream rates(Observation seen) {
        return seen.kinds().stream().mapToInt(kind -> kinds.get(kind).rate());
    }

    /** A matrix of kinds by ports, which is filled kind by kind with the overlaps that cost least. */
    private final class Problem {
        private final Model model = new Model();
        private final BoolVar[][] has = model.boolVarMatrix(kinds.size(), PortGroup.MOST_PORTS);

        private final IntVar total = model.intVar(0, IntVar.MAX_INT_BOUND, true);

        Problem() {
            List<IntVar> costs = new ArrayList<>();
            List<IntVar> decisions = new ArrayList<>();
            for (int kind = 0; kind < kinds.size(); kind++) {
                model.sum(has[kind], "=", kinds.get(kind).rate()).post();
                for (Observation seen : observations) {
                    if (Collections.max(seen.kinds()) == kind) {
                        costs.add(cost(seen));
                        decisions.add(costs.getLast());
                    }
                }
                decisions.addAll(List.of(has[kind]));
            }
            // Ports have no names yet, so one order of them stands for all.
            model.lexChainLessEq(ArrayUtils.transpose(has)).post();
            model.sum(costs.toArray(IntVar[]::new), "=", total).post();
            model.getSolver().setSearch(Search.inputOrderLBSearch(decisions.toArray(IntVar[]::new)));
            model.getSolver().limitFail(PortHeuristics.MOST_FAILURES);
        }

        private IntVar cost(Observation seen) {
            BoolVar[] used = model.boolVarArray(PortGroup.MOST_PORTS);
            for (int port = 0; port < used.length; port++) {
                int column = port;
                BoolVar[] users =
                        seen.kinds().stream().map(kind -> has[kind][column]).toArray(BoolVar[]::new);
                model.max(used[port], users).post();
            }
            int most = Math.min(used.length, rates(seen).sum());
            IntVar union = model.intVar(1, most);
            model.sum(used, "=", union).post();
            for (int kind : seen.kinds()) {
                boolean wider = seen.kinds().stream()
                        .anyMatch(other -> kinds.get(other).outside().contains(kind));
                model.arithm(union, wider ? ">" : ">=", kinds.get(kind).rate()).post();
            }
            if (seen.kinds().size() == 2) {
                countCommon(seen.kinds().getFirst(), seen.kinds().getLast(), union);
            }
            int[] table = costs(seen, most);
            IntVar cost = model.intVar(table);
            model.element(cost, table, union).post();
            return cost;
        }

        /** This follows from the rest, but lets the solver see at once which ports two kinds must share. */
        private void countCommon(int one, int other, IntVar union) {
            BoolVar[] both = model.boolVarArray(PortGroup.MOST_PORTS);
            for (int port = 0; port < both.length; port++) {
                model.min(both[port], new BoolVar[] {has[one][port], has[other][port]})
                        .post();
            }
            IntVar common = model.intVar(0, kinds.get(one).rate());
            model.sum(both, "=", common).post();
            int copies = kinds.get(one).rate() + kinds.get(other).rate();
            model.arithm(common, "+", union, "=", copies).post();
        }

        int[] masks() {
            return Arrays.stream(has)
                    .mapToInt(row -> IntStream.range(0, row.length)
                            .map(port -> row[row.length - 1 - port].getValue() << port)
                            .sum())
                    .toArray();
        }
    }
}
