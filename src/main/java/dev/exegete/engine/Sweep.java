package dev.exegete.engine;

import dev.exegete.failure.BadInputException;
import dev.exegete.measure.Effort;
import dev.exegete.results.Header;
import dev.exegete.results.OpcodeResult;
import dev.exegete.results.Result;
import dev.exegete.results.RunWriter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures every opcode of a selection into a RUN file, leaving out those that the file already has. */
public final class Sweep {
    /** When resuming, an empty {@code match} and a missing {@code shard} are taken from the file. */
    public record Request(
            Path file,
            Existing existing,
            List<String> match,
            @Nullable Shard shard,
            Effort effort) {}

    private static final int RETRIES = 2;

    private Sweep() {}

    /** Gives the standing of every opcode in the file. */
    public static Collection<Campaign.Standing> run(Machine machine, Request request, Progress progress) {
        Shard shard = request.shard();
        Header header = machine.header("sweep").forSweep(request.match(), shard == null ? null : shard.toString());
        List<Integer> asked = selection(machine, header); // Before the file is touched, since a glob may be wrong.
        Map<String, Campaign.Standing> standings = new ConcurrentHashMap<>();
        Consumer<Result> note = result -> {
            if (result instanceof OpcodeResult opcode) {
                standings.put(opcode.key(), Campaign.Standing.of(opcode));
            }
        };
        try (RunWriter writer = request.existing().open(request.file(), header, note)) {
            Header stored = writer.header();
            if (shard != null && !shard.toString().equals(stored.shard())) {
                throw new BadInputException("cannot resume " + request.file() + " as shard " + shard + ": it holds "
                        + (stored.shard() == null ? "a whole sweep" : "shard " + stored.shard()));
            }
            Header wanted =
                    stored.forSweep(request.match().isEmpty() ? stored.match() : request.match(), stored.shard());
            Campaign campaign = new Campaign(machine.opcodes(_ -> {}), request.effort(), progress);
            List<String> names = machine.llvm().tables().opcodeNames();
            List<Integer> missing = (wanted.equals(header) ? asked : selection(machine, wanted))
                    .stream()
                            .filter(id -> Optional.ofNullable(standings.get(names.get(id)))
                                    .map(campaign::isDoubtful)
                                    .orElse(true))
                            .toList();
            Plan plan = Plan.of(machine, new Selectors.Choice(missing, null, null));
            Consumer<OpcodeResult> save = result -> {
                writer.add(result);
                note.accept(result);
            };
            plan.skipped().forEach(save);
            campaign.run(plan.subjects(), RETRIES, save);
        }
        return standings.values();
    }

    private static List<Integer> selection(Machine machine, Header header) {
        Selectors selectors = new Selectors(machine.llvm(), machine.target());
        Shard shard = header.shard() == null ? new Shard(1, 1) : Shard.parse(header.shard());
        Stream<Integer> matched = header.match().isEmpty()
                ? IntStream.range(0, machine.llvm().tables().opcodeNames().size())
                        .boxed()
                : header.match().stream()
                        .flatMap(glob -> selectors.glob(glob).stream())
                        .distinct()
                        .sorted();
        return matched.filter(shard::holds).toList();
    }
}
