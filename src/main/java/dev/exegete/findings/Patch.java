package dev.exegete.findings;

import static java.util.Objects.requireNonNull;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.ModelFile;
import dev.exegete.format.Rows;
import dev.exegete.measurement.Labels;
import dev.exegete.tablegen.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** Some of the proven hunks, with all that a reviewer asks for. */
public final class Patch {
    private static final int TITLES_IN_A_MESSAGE = 20;
    private static final int MESSAGE_COLUMNS = 72;

    /** LLVM's names for its targets, by how an architecture's name starts. */
    private static final Map<String, String> TARGETS =
            Map.of("x86", "X86", "aarch64", "AArch64", "riscv", "RISCV", "powerpc", "PowerPC", "mips", "Mips");

    /** Which findings to take: those of these ranks, or else the first so many. */
    public record Selection(List<Integer> ranks, int top) {
        public static final Selection ALL = new Selection(List.of(), Integer.MAX_VALUE);
    }

    private final Report report;
    private final Retrial retrial;
    private final Proof proof;
    private final List<Finding> findings;
    private final List<Hunk> hunks;
    private final PatchedModel patched;

    /** A finding brings along those that it needs. */
    Patch(Report report, Retrial retrial, Proof proof, List<Hunk> proven, Selection selection) {
        this.report = report;
        this.retrial = retrial;
        this.proof = proof;
        Set<Integer> ranks = new TreeSet<>();
        selection.ranks().forEach(rank -> take(rank, ranks));
        if (selection.ranks().isEmpty()) {
            IntStream.rangeClosed(1, Math.min(selection.top(), proven.size())).forEach(ranks::add);
        }
        findings = ranks.stream().map(rank -> report.findings().get(rank - 1)).toList();
        hunks = ranks.stream().map(rank -> proven.get(rank - 1)).toList();
        patched = proof.stock().with(Hunk.edits(hunks));
    }

    private void take(int rank, Set<Integer> ranks) {
        int count = report.findings().size();
        if (rank < 1 || rank > count) {
            throw new BadInputException("there is no finding " + rank + "; the analysis has " + count);
        }
        Finding finding = report.findings().get(rank - 1);
        if (finding.question() != null) {
            throw new BadInputException(
                    "finding " + rank + " is an open question, and has no hunk. " + finding.question());
        }
        ranks.add(rank);
        finding.needs().forEach(needed -> take(needed, ranks));
    }

    PatchedModel model() {
        return patched;
    }

    List<Hunk> hunks() {
        return hunks;
    }

    McaTests tests() {
        return new McaTests(proof.stock(), patched, retrial.collected());
    }

    /** The text of each of {@link ModelFile#PATCH_FILES}, which is empty for one that has nothing to say. */
    public Map<String, String> files() {
        McaTests tests = tests();
        boolean ofLlvm = report.model() == null;
        return Map.of(
                ModelFile.PATCH,
                tablegen(),
                ModelFile.PATCH_MESSAGE,
                hunks.isEmpty() ? "" : message(),
                ModelFile.PATCH_TABLES,
                ofLlvm ? tests.tables(hunks) : "",
                ModelFile.PATCH_CHAINS,
                ofLlvm ? tests.chains(hunks) : "",
                ModelFile.PATCH_EVIDENCE,
                evidence().csv(),
                ModelFile.PATCH_QUESTIONS,
                questions().csv());
    }

    public String tablegen() {
        StringBuilder text = new StringBuilder(
                Records.paragraph("Patch for the model of " + report.cpu() + " in LLVM " + report.llvm()
                        + ", from measurements on " + String.join(", ", report.measuredOn()) + ". " + outcome()));
        sharing().ifPresent(sentence -> text.append(Records.paragraph(sentence)));
        for (Finding finding : findings) {
            String gain = finding.gain() == null
                    ? ""
                    : ", which takes " + Labels.cycles(finding.gain()) + " points off the error";
            List<String> sentences = new ArrayList<>(List.of("--- Finding " + finding.rank() + gain + "."));
            Optional.ofNullable(finding.gainNote()).ifPresent(sentences::add);
            sentences.add(requireNonNull(finding.place()));
            if (!finding.needs().isEmpty()) {
                sentences.add("It holds only with findings " + finding.needs() + ".");
            }
            text.append('\n')
                    .append(Records.paragraph(String.join(" ", sentences)))
                    .append(finding.tablegen());
        }
        return text.toString();
    }

    /** What this very selection does. */
    public String outcome() {
        String figures = "It has " + hunks.size() + (hunks.size() == 1 ? " hunk, which mends " : " hunks, which mend ")
                + mended().size() + " figures.";
        Report.Blocks blocks = report.blocks();
        if (blocks == null) {
            return figures + " It was not tried on real code.";
        }
        return figures
                + String.format(
                        Locale.ROOT,
                        " The mean error of llvm-mca goes from %.1f%% to %.1f%% on %d %s.",
                        blocks.error(),
                        proof.blocks().error(patched),
                        blocks.count(),
                        blocks.source());
    }

    private Optional<String> sharing() {
        List<String> others = proof.stock().base().llvm().scheduling().sharedBy().stream()
                .filter(cpu -> report.model() == null && !cpu.equals(report.cpu()))
                .toList();
        return others.isEmpty()
                ? Optional.empty()
                : Optional.of("The same model serves " + String.join(", ", others)
                        + ". Nothing was measured under those names, so some may need a model of their own.");
    }

    private String message() {
        String architecture = proof.stock().base().llvm().tables().architecture();
        String target = TARGETS.entrySet().stream()
                .filter(each -> architecture.startsWith(each.getKey()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(architecture);
        List<String> labels = findings.stream().map(Finding::label).toList();
        String subject = labels.size() == 1 ? labels.getFirst() + " in the " : "the ";
        StringBuilder text =
                new StringBuilder("[" + target + "] Correct " + subject + report.cpu() + " scheduling model\n\n");
        findings.stream()
                .limit(TITLES_IN_A_MESSAGE)
                .forEach(finding -> text.append(WordUtils.wrap(
                                "- " + Rows.plain(finding.title()) + ".", MESSAGE_COLUMNS - 2, "\n  ", false))
                        .append('\n'));
        if (findings.size() > TITLES_IN_A_MESSAGE) {
            text.append("- " + (findings.size() - TITLES_IN_A_MESSAGE) + " smaller corrections.\n");
        }
        String provenance = "Measured with Exegete on " + String.join(", ", report.measuredOn()) + ". "
                + outcome().replaceFirst("^It has", "The patch has");
        Stream.concat(Stream.of(provenance), sharing().stream())
                .forEach(paragraph -> text.append('\n')
                        .append(WordUtils.wrap(Rows.plain(paragraph), MESSAGE_COLUMNS, "\n", false))
                        .append('\n'));
        return text + "\nTo measure the first figure again:\n  "
                + Rows.plain(hunks.getFirst().mended().getFirst().command()) + "\n";
    }

    /** A mismatch that a finding removes. */
    record Mended(int rank, OpcodeReport opcode, Comparison before) {}

    List<Mended> mended() {
        List<Mended> all = new ArrayList<>();
        for (int at = 0; at < hunks.size(); at++) {
            int rank = findings.get(at).rank();
            for (OpcodeReport opcode : hunks.get(at).mended()) {
                opcode.comparisons().forEach(each -> all.add(new Mended(rank, opcode, each)));
            }
        }
        return all;
    }

    private Rows evidence() {
        return Rows.of(
                List.of("finding", "opcode", "figure", "measured", "model", "patched", "command"), mended(), each -> {
                    OpcodeReport alone = each.opcode().with(List.of(each.before()));
                    Comparison after = retrial.on(patched, alone).comparisons().getFirst();
                    return Stream.of(List.of(
                            String.valueOf(each.rank()),
                            alone.name(),
                            each.before().subject().label(),
                            Comparison.spell(each.before().measured()),
                            Labels.cycles(requireNonNull(each.before().model())),
                            Labels.cycles(requireNonNull(after.model())),
                            alone.command()));
                });
    }

    private Rows questions() {
        return Rows.of(
                List.of("finding", "what", "why it has no hunk", "opcodes"),
                report.findings(),
                finding -> Stream.ofNullable(finding.question())
                        .map(question -> List.of(
                                String.valueOf(finding.rank()),
                                finding.title(),
                                question,
                                finding.behaviours().stream()
                                        .flatMap(each -> each.opcodes().stream())
                                        .collect(Collectors.joining(" ")))));
    }
}
