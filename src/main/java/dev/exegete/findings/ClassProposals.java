package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Instruction;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Verdict;
import dev.exegete.scheduling.SchedClass.ResourceUse;
import dev.exegete.tablegen.Latencies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Proposes changes to SchedWrites, and InstRW for the opcodes that those leave wrong. */
record ClassProposals(Retrial retrial, Overrides overrides, PatchedModel core, List<Compared> opcodes) {
    /** So many of a write's commonest drafts are tried on all of its opcodes. */
    private static final int TRIED = 3;

    /** New numbers for a write must mend at least one in so many of the opcodes that contradict it. */
    private static final int MOST_LEFT = 2;

    /** For each SchedWrite, the numbers that do most for its opcodes, if most of those that have it alone need them. */
    List<Proposal> writes() {
        Map<String, List<Compared>> users = new LinkedHashMap<>();
        for (Compared opcode : opcodes) {
            opcode.reports().stream()
                    .flatMap(report -> report.comparisons().stream()
                            .map(each -> retrial.collected().ran(report, each)))
                    .distinct()
                    .flatMap(ran -> core.lists().inForce(ran).stream())
                    .flatMap(list -> list.writes().stream())
                    .flatMap(write -> core.lists().possibleParts(write).stream())
                    .distinct()
                    .forEach(write ->
                            users.computeIfAbsent(write, _ -> new ArrayList<>()).add(opcode));
        }
        return users.entrySet().stream()
                .filter(each -> !core.lists().mayBeSequence(each.getKey()))
                .flatMap(each -> write(each.getKey(), each.getValue()).stream())
                .toList();
    }

    private Optional<Proposal> write(String write, List<Compared> users) {
        Map<Draft, List<Edit.WriteRes>> votes = new LinkedHashMap<>();
        for (Compared opcode : users) {
            Instruction example = opcode.example();
            boolean shaped =
                    example.resolution().variant() && overrides.of(opcode).isPresent();
            if (hasAlone(opcode, write) && !shaped && opcode.isWrong()) {
                Draft before = core.draft(example).orElseThrow();
                Draft own = overrides.draft(opcode);
                // A write has one latency, and no say in the reads.
                boolean plain = own.latencies().writes().size() == 1
                        && own.latencies().advances().equals(before.latencies().advances());
                Draft after = plain ? own : own.with(before.latencies());
                if (!after.bare().equals(before.bare())) {
                    Draft key = after.with(new Latencies(after.latencies().writes(), Map.of()))
                            .bare();
                    votes.computeIfAbsent(key, _ -> new ArrayList<>()).add(new Edit.WriteRes(write, before, after));
                }
            }
        }
        return votes.values().stream()
                .sorted(Comparator.comparingInt(same -> -same.size()))
                .limit(TRIED)
                .map(same -> new Proposal(Cause.SCHED_WRITE, write, List.of(same.getFirst()), users))
                .map(proposal -> Map.entry(proposal, majority(proposal, core)))
                .filter(each -> each.getValue() > 0)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    /** How many opcodes with a mismatch have the proposal's write and no other. */
    private long wrongAlone(Proposal proposal) {
        return proposal.opcodes().stream()
                .filter(each -> hasAlone(each, proposal.label()) && each.isWrong())
                .count();
    }

    private boolean hasAlone(Compared opcode, String write) {
        return core.lists()
                .sure(opcode.example())
                .filter(list -> list.writes().equals(List.of(write)))
                .isPresent();
    }

    /** The opcodes that it mends, less twice those that it harms, each of which needs an InstRW. */
    long majority(Proposal proposal, PatchedModel before) {
        Retrial.Effect effect = retrial.effect(proposal, before);
        long mended = effect.mended().stream()
                .filter(each -> !effect.harms(each.opcode()))
                .count();
        if (proposal.cause() == Cause.SCHED_WRITE && mended * MOST_LEFT < wrongAlone(proposal)) {
            return 0;
        }
        return mended
                - 2
                        * proposal.opcodes().stream()
                                .filter(each -> effect.harms(each.name()))
                                .count();
    }

    /**
     * The same with an InstRW for each opcode that it would break, or of which it is not known whether it has a changed write. Empty if
     * one of those can have none.
     */
    Optional<Proposal> withExceptions(Proposal proposal, PatchedModel before) {
        Retrial.Effect effect = retrial.effect(proposal, before);
        boolean ofWrites = proposal.edits().stream().anyMatch(Edit.WriteRes.class::isInstance);
        List<Compared> apart = proposal.opcodes().stream()
                .filter(each ->
                        effect.harms(each.name()) || (ofWrites && core.lists().isInDoubt(each.example())))
                .filter(each -> !before.overrides(each.name()))
                .toList();
        if (apart.stream().anyMatch(each -> overrides.of(each).isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(proposal.with(merged(apart)));
    }

    /** For the opcodes that an InstRW would mend further than {@code patched} does. Those of one family that need the same share one. */
    List<Proposal> instRws(PatchedModel patched) {
        Map<String, Compared> wrong = new LinkedHashMap<>();
        for (Compared opcode : opcodes) {
            if (!patched.overrides(opcode.name())
                    && opcode.reports().stream()
                            .anyMatch(report -> retrial.on(patched, report).has(Verdict.MISMATCH))
                    && overrides
                            .of(opcode)
                            .filter(own -> worth(opcode.reports(), patched, own) > 0)
                            .isPresent()) {
                wrong.put(opcode.name(), opcode);
            }
        }
        List<Proposal> proposals = new ArrayList<>();
        for (Edit.InstRw override : merged(wrong.values())) {
            List<Compared> members = override.opcodes().stream()
                    .map(name -> requireNonNull(wrong.get(name)))
                    .toList();
            String label = Findings.label(override.opcodes());
            proposals.add(new Proposal(Cause.OPCODES, label, List.of(override), members));
        }
        return proposals;
    }

    private int worth(List<OpcodeReport> reports, PatchedModel before, Edit.InstRw override) {
        Edit.InstRw own = override.of(List.of(reports.getFirst().opcode()));
        return retrial.effect(reports, before, core.with(List.of(own))).worth();
    }

    /** An opcode takes the record of an earlier one of its family if that serves it as well, so that noise splits none. */
    private List<Edit.InstRw> merged(Collection<Compared> some) {
        Map<Object, List<Edit.InstRw>> families = new LinkedHashMap<>();
        for (Compared opcode : some) {
            Edit.InstRw own = overrides.of(opcode).orElseThrow();
            List<Edit.InstRw> family = families.computeIfAbsent(
                    List.of(
                            core.lists().family(opcode.example()),
                            core.draft(opcode.example()).orElseThrow().bare()),
                    _ -> new ArrayList<>());
            List<OpcodeReport> reports = overrides.onCore(opcode);
            int needed = worth(reports, core, own);
            OptionalInt shared = IntStream.range(0, family.size())
                    .filter(at -> family.get(at).bare().equals(own.bare())
                            || (isNear(family.get(at), own) && worth(reports, core, family.get(at)) >= needed))
                    .findFirst();
            if (shared.isPresent()) {
                Edit.InstRw earlier = family.get(shared.getAsInt());
                family.set(
                        shared.getAsInt(),
                        earlier.of(Stream.concat(earlier.opcodes().stream(), Stream.of(opcode.name()))
                                .toList()));
            } else {
                family.add(own);
            }
        }
        return families.values().stream().flatMap(List::stream).toList();
    }

    /** Whether two differ only in cycles. A number that no figure of the opcode checks must not come from another. */
    private static boolean isNear(Edit.InstRw one, Edit.InstRw other) {
        if (one.cases().size() > 1 || other.cases().size() > 1 || !one.reads().equals(other.reads())) {
            return false;
        }
        Draft first = one.cases().getFirst().draft().bare();
        Draft second = other.cases().getFirst().draft().bare();
        Function<Draft, List<String>> used = draft ->
                draft.resources().uses().stream().map(ResourceUse::resource).toList();
        return first.latencies().equals(second.latencies())
                && first.resources().uops() == second.resources().uops()
                && used.apply(first).equals(used.apply(second));
    }
}
