package dev.exegete.jobs;

import dev.exegete.benchmark.Campaign;
import dev.exegete.benchmark.OpcodeCatalog;
import dev.exegete.benchmark.OpcodePlan;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.ExistingFile;
import dev.exegete.format.RunWriter;
import dev.exegete.format.Tally;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.Result;
import dev.exegete.measurement.Shard;
import dev.exegete.scheduling.CoreFigure;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures every opcode of a selection into a RUN file, leaving out those that the file already has. */
public record SweepJob(Header machine, OpcodeCatalog catalog, Campaign campaign, Supplier<List<CoreFigure>> core) {

    /** Counts every opcode in the file. When resuming, an empty {@code match} and a missing {@code shard} are the file's. */
    public Tally run(RunOutput output, List<String> match, @Nullable Shard shard) {
        Header bare = machine.forSweep(match, shard);
        List<Integer> asked = selection(bare); // Before the file is touched, since a glob may be wrong.
        // The core as a whole is measured once for all the shards of a full sweep.
        boolean writesHeader = output.existing() == ExistingFile.REPLACE || Files.notExists(output.file());
        Header header = writesHeader && match.isEmpty() && (shard == null || shard.index() == 1)
                ? bare.withCore(core.get())
                : bare;
        Map<String, Campaign.Standing> standings = new ConcurrentHashMap<>();
        Consumer<Result> note = result -> {
            if (result instanceof OpcodeResult opcode) {
                standings.put(opcode.key(), Campaign.Standing.of(opcode));
            }
        };
        try (RunWriter writer = output.open(header, note)) {
            Header stored = writer.header();
            if (shard != null && !shard.equals(stored.shard())) {
                throw new BadInputException("cannot resume " + output.file() + " as shard " + shard + ": it holds "
                        + (stored.shard() == null ? "a whole sweep" : "shard " + stored.shard()));
            }
            Header wanted = stored.forSweep(match.isEmpty() ? stored.match() : match, stored.shard());
            List<Integer> open = new ArrayList<>(wanted.equals(header) ? asked : selection(wanted));
            open.removeIf(id -> {
                Campaign.Standing standing = standings.get(catalog.names().get(id));
                return standing != null && !campaign.lacksEvidence(standing);
            });
            Consumer<OpcodeResult> save = result -> {
                writer.add(result);
                note.accept(result);
            };
            campaign.run(
                    open,
                    ids -> {
                        OpcodePlan plan = catalog.plan(ids);
                        plan.skipped().forEach(save);
                        return plan.subjects();
                    },
                    save);
            writer.finish();
        }
        Tally tally = new Tally();
        standings.values().forEach(standing -> tally.add(standing.status(), standing.reason()));
        return tally;
    }

    private List<Integer> selection(Header header) {
        Shard shard = Objects.requireNonNullElse(header.shard(), new Shard(1, 1));
        Stream<Integer> matched = header.match().isEmpty()
                ? IntStream.range(0, catalog.names().size()).boxed()
                : header.match().stream()
                        .flatMap(glob -> catalog.glob(glob).stream())
                        .distinct()
                        .sorted();
        return matched.filter(shard::holds).toList();
    }
}
