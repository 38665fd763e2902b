package dev.exegete.tablegen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Chooses the classes that get an InstRW: those whose opcodes lose most by having only their lists' writes. */
final class InstRwChoice {
    /** A case of an opcode is rarer than its usual class. */
    private static final double CASE = 0.5;

    /** Classes that are no further apart differ by what a measurement does. */
    private static final double NEAR = ClassDistance.ANY + 0.07;

    /** An opcode of more uops is microcode, which seldom stands in code whose speed matters. */
    private static final double HARDWIRED_UOPS = 4;

    /**
     * One InstRW.
     *
     * @param leader the commonest of its opcodes
     * @param list one that the leader may have
     */
    record Chosen(WantedClass wanted, AlikeOpcodes.Member leader, TargetWrites.SchedRw list, List<String> opcodes) {}

    private record Loser(AlikeOpcodes alike, AlikeOpcodes.Member member, double loss) {
        double cost() {
            return loss * member.weight() / Math.max(1, alike.wanted().usual().uops() / HARDWIRED_UOPS);
        }
    }

    private InstRwChoice() {}

    /** Opcodes whose own class is not chosen join the nearest that is, if that halves their loss or they have no list. */
    static List<Chosen> of(List<AlikeOpcodes> all, WriteFit fit, ClassDistance distance, int most) {
        Map<WantedClass, List<Loser>> byClass = new LinkedHashMap<>();
        for (AlikeOpcodes alike : all) {
            double loss = loss(alike, fit, distance);
            alike.members().stream()
                    .filter(member -> loss > 0 && member.interest() > 0)
                    .forEach(member -> byClass.computeIfAbsent(alike.wanted(), _ -> new ArrayList<>())
                            .add(new Loser(alike, member, loss)));
        }
        List<Chosen> chosen = new ArrayList<>();
        List<Loser> left = new ArrayList<>();
        for (List<Loser> losers : byClass.values().stream()
                .sorted(Comparator.comparingDouble(
                        each -> -each.stream().mapToDouble(Loser::cost).sum()))
                .toList()) {
            AlikeOpcodes first = losers.getFirst().alike;
            boolean served = chosen.size() == most
                    || (first.wanted().cases().isEmpty()
                            && chosen.stream().anyMatch(each -> loss(first, each, distance) <= NEAR)
                            && losers.stream().allMatch(loser -> loser.member.share() == 0));
            if (served) {
                left.addAll(losers);
            } else {
                chosen.add(chosen(losers));
            }
        }
        IdentityHashMap<AlikeOpcodes, Optional<Chosen>> nearest = new IdentityHashMap<>();
        for (Loser loser : left) {
            nearest.computeIfAbsent(
                            loser.alike,
                            alike -> chosen.stream()
                                    .filter(each -> each.wanted.cases().isEmpty())
                                    .min(Comparator.comparingDouble(each -> loss(alike, each, distance)))
                                    .filter(each -> alike.listless() || loss(alike, each, distance) < loser.loss / 2))
                    .ifPresent(each -> each.opcodes.add(loser.member.name()));
        }
        return chosen;
    }

    /** With another class's InstRW. */
    private static double loss(AlikeOpcodes alike, Chosen other, ClassDistance distance) {
        ClassNumbers given = other.wanted.usual();
        return !other.wanted.cases().isEmpty()
                        || given.latencies().size() < alike.slots().outputs()
                ? ClassDistance.UNUSABLE
                : loss(alike.wanted(), alike.slots().seen(given), distance);
    }

    private static double loss(WantedClass wanted, ClassNumbers given, ClassDistance distance) {
        double worstCase = 0;
        for (WantedClass.Case each : wanted.cases()) {
            worstCase = Math.max(worstCase, distance.between(each.numbers(), given));
        }
        return distance.between(wanted.usual(), given) + CASE * worstCase;
    }

    /** With the worst of the lists that the opcodes may have. */
    private static double loss(AlikeOpcodes alike, WriteFit fit, ClassDistance distance) {
        return alike.lists().stream()
                .mapToDouble(list -> fit.of(list, alike.slots())
                        .map(given -> loss(alike.wanted(), given, distance))
                        .orElse(ClassDistance.UNUSABLE))
                .max()
                .orElseThrow();
    }

    private static Chosen chosen(List<Loser> losers) {
        Loser leader = Collections.max(
                losers,
                Comparator.comparing((Loser loser) -> loser.member.measured())
                        .thenComparingDouble(loser -> loser.member.share())
                        .thenComparingInt(loser -> -loser.member.name().length()));
        return new Chosen(
                leader.alike.wanted(),
                leader.member,
                leader.alike.lists().getFirst(),
                losers.stream().map(loser -> loser.member.name()).collect(Collectors.toCollection(ArrayList::new)));
    }
}
