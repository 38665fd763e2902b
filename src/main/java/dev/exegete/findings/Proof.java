package dev.exegete.findings;

import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Quantity;
import dev.exegete.measurement.Labels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tries proposals, the widest cause first. One is kept if it mends a figure, breaks none and makes the blocks no worse: both on the
 * model as LLVM has it, so that it can be taken alone, and after those that were kept before it.
 */
final class Proof {
    /** In points of the mean error. MCA's own rhythm moves a block by more than this does to a thousand. */
    private static final double NO_CHANGE = 0.005;

    /** A gain of fewer points is looked at again without llvm-mca's hooks, and gives way to one that is this much greater. */
    private static final double SMALL = 0.1;

    private final Retrial retrial;
    private final BlockErrors blocks;
    private final PatchedModel stock;
    private final List<Hunk> hunks = new ArrayList<>();
    private PatchedModel patched;

    /** @param opcodes the commonest first */
    Proof(Retrial retrial, PatchedModel stock, List<Compared> opcodes, Hardware hardware, boolean intervals) {
        this.retrial = retrial;
        this.stock = stock;
        this.patched = stock;
        this.blocks = new BlockErrors(stock.base(), hardware.blocks());
        var machine = new CoreProposals(retrial, opcodes, hardware.core());
        for (Proposal proposal : Stream.concat(machine.width(stock).stream(), machine.counts(stock).stream())
                .toList()) {
            tryCore(proposal, classes(patched.coreOnly().with(proposal.edits()), opcodes, intervals));
        }
        ClassProposals classes = classes(patched.coreOnly(), opcodes, intervals);
        for (Proposal proposal : machine.withLoadLatency(stock, classes.writes())) {
            classes.withExceptions(proposal, patched).ifPresent(this::prove);
        }
        // What a refused write would have mended is not proposed again, opcode by opcode.
        List<Hunk> refused = hunks.stream().filter(hunk -> !hunk.isProven()).toList();
        PatchedModel offered = patched.with(Hunk.edits(refused).stream()
                .filter(Edit.WriteRes.class::isInstance)
                .toList());
        classes.instRws(offered).forEach(this::prove);
    }

    private ClassProposals classes(PatchedModel core, List<Compared> opcodes, boolean intervals) {
        return new ClassProposals(retrial, new Overrides(retrial, core, intervals), core, opcodes);
    }

    /** A count that most opcodes bear out, or a width that was measured, is worth a question even where it cannot be kept. */
    private void tryCore(Proposal proposal, ClassProposals after) {
        boolean borneOut = after.majority(proposal, patched) > 0;
        if (!borneOut && proposal.cause() == Cause.RESOURCE) {
            return;
        }
        Proposal whole = borneOut ? after.withExceptions(proposal, patched).orElse(proposal) : proposal;
        Retrial.Effect effect = retrial.effect(whole, patched);
        if (effect.worth() > 0) {
            prove(whole);
        } else if (effect.mends() > 0) {
            Double gain = blocks.count() == 0 ? null : blocks.gain(stock, whole.edits(), true);
            String harm = "It would harm figures of " + Findings.label(effect.harmed())
                    + (borneOut ? ", and no InstRW was found that keeps them." : ", too many to give each an InstRW.");
            hunks.add(new Hunk(proposal, effect.mended(), gain, false, List.of(), harm));
        }
    }

    private void prove(Proposal proposal) {
        Retrial.Effect effect = retrial.effect(proposal, patched);
        if (effect.worth() <= 0) {
            return;
        }
        List<Hunk> needs = List.of();
        PatchedModel ground = stock;
        // Two counts may change one group around them, so the later is written on top of the earlier.
        if (proposal.cause() == Cause.RESOURCE
                || retrial.effect(proposal, stock).worth() < effect.worth()) {
            needs = hunks.stream()
                    .filter(hunk -> hunk.isProven() && !Collections.disjoint(names(hunk.proposal()), names(proposal)))
                    .toList();
            ground = stock.with(Hunk.edits(needs));
        }
        // The first opcode is the hunk's example, which an exception must not be.
        PatchedModel alone = stock.with(proposal.edits());
        List<OpcodeReport> mended = effect.mended().stream()
                .sorted(Comparator.comparing(each -> alone.overrides(each.opcode())))
                .toList();
        Hunk hunk = blocks.count() == 0
                ? new Hunk(proposal, mended, null, false, needs, null)
                : onBlocks(proposal, mended, needs, ground);
        hunks.add(hunk);
        if (hunk.isProven()) {
            patched = patched.with(proposal.edits());
        }
    }

    private Hunk onBlocks(Proposal proposal, List<OpcodeReport> mended, List<Hunk> needs, PatchedModel ground) {
        List<Edit> edits = proposal.edits();
        double gain = blocks.gain(ground, edits, true);
        if (gain < -NO_CHANGE) {
            return new Hunk(proposal, mended, gain, false, needs, worse(gain) + ".");
        }
        double later = blocks.gain(patched, edits, true);
        if (later < -NO_CHANGE) {
            return new Hunk(proposal, mended, gain, false, needs, worse(later) + ", once other hunks are applied.");
        }
        // llvm-mca drops some dependences that a compiler follows, such as those through the stack pointer.
        boolean ofLatency = !proposal.isOfCore()
                && mended.stream()
                        .flatMap(each -> each.comparisons().stream())
                        .anyMatch(each -> each.subject().quantity() == Quantity.LATENCY);
        double unhooked = ofLatency && gain < SMALL ? blocks.gain(ground, edits, false) : gain;
        boolean hidden = unhooked > gain + SMALL;
        return new Hunk(proposal, mended, hidden ? unhooked : gain, hidden, needs, null);
    }

    private static String worse(double gain) {
        return "The change that these figures ask for makes llvm-mca's mean error on the blocks worse by "
                + Labels.cycles(-gain) + " points";
    }

    private static Set<String> names(Proposal proposal) {
        return proposal.opcodes().stream().map(Compared::name).collect(Collectors.toSet());
    }

    /** In the order in which they were tried. */
    List<Hunk> hunks() {
        return hunks;
    }

    PatchedModel stock() {
        return stock;
    }

    /** With every hunk that was kept. */
    PatchedModel patched() {
        return patched;
    }

    BlockErrors blocks() {
        return blocks;
    }
}
