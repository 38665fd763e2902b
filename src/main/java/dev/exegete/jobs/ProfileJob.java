package dev.exegete.jobs;

import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.LoopSites;
import dev.exegete.isa.ProgramCode;
import dev.exegete.loops.LoopResults;
import dev.exegete.measurement.Header;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Profile;
import dev.exegete.profile.ProfiledLoops;
import dev.exegete.profile.copies.Experiments;
import dev.exegete.profile.copies.Findings;
import dev.exegete.profile.sampling.LoopShare;
import dev.exegete.profile.sampling.ProgramLoop;
import dev.exegete.profile.sampling.ProgramSampler;
import dev.exegete.profile.sampling.SampledRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** Runs a program once, and says where its time went and why. Nothing else is measured while it runs. */
public final class ProfileJob {
    /** The report is due within ten seconds of the program's end. Experiments under way get the first part, and loops alone the rest. */
    private static final Duration TO_FINISH_EXPERIMENTS = Duration.ofSeconds(4);

    private static final Duration TO_REPORT = Duration.ofSeconds(8);

    /** Of the loops that were sampled, only the largest so many get results, unless functions are named. */
    private static final int MOST_LOOPS = 300;

    private final Header header;
    private final ProgramCode code;
    private final LoopResults loops;

    private final boolean timed;

    /** Unless it is {@code timed}, as on an emulated machine, it gives shares and counts alone. */
    public ProfileJob(Header header, ProgramCode code, LoopResults loops, boolean timed) {
        this.timed = timed;
        this.header = header;
        this.code = code;
        this.loops = loops;
    }

    public Header header() {
        return header;
    }

    /**
     * The program has this process's standard streams.
     *
     * @param functions names, globs and addresses that pick the loops; without any, all
     * @throws StartFailure if the program cannot be started
     */
    public Profile run(List<String> command, List<String> functions) {
        try (Experiments experiments = new Experiments(code, ProgramSampler.PERIOD_NANOS);
                ProgramSampler sampler = new ProgramSampler(loops.llvm(), code.sampled(), experiments)) {
            SampledRun run = sampler.run(command);

            Findings findings = experiments.finish(TO_FINISH_EXPERIMENTS);
            List<LoopShare> shares = run.loops().stream()
                    .limit(functions.isEmpty() ? MOST_LOOPS : Long.MAX_VALUE)
                    .toList();
            List<LoopResult> results = new ProfiledLoops(loops, timed)
                    .results(shares, findings, functions, TO_REPORT.minus(run.sinceEnd()));
            List<String> notes = new ArrayList<>(findings.notes());
            functions.stream()
                    .filter(name -> shares.stream()
                            .noneMatch(share -> LoopSites.matches(share.loop().found(), name)))
                    .forEach(name -> notes.add("no sample was in a loop of a function called '" + name + "'"));
            if (!timed) {
                notes.add(
                        "this machine is emulated, so shares are of the emulator's time, and no cycles or causes are given");
            }
            OptionalDouble rate = timed ? findings.cyclesPerSecond() : OptionalDouble.empty();
            return new Profile(header, run.result(keys(shares, results), rate, notes), results);
        }
    }

    public static void save(Profile profile, RunOutput output) {
        RunOutput.saving(Optional.of(output), profile.header(), _ -> {}, profile.results()::forEach);
    }

    private static Map<ProgramLoop, String> keys(List<LoopShare> shares, List<LoopResult> results) {
        record Place(String file, String place, int depth) {}
        Map<Place, String> byPlace = new HashMap<>();
        results.forEach(result -> byPlace.put(
                new Place(
                        result.iteration().input(),
                        result.site().place(),
                        result.site().depth()),
                result.key()));
        Map<ProgramLoop, String> keys = new HashMap<>();
        for (LoopShare share : shares) {
            FoundLoop found = share.loop().found();
            Optional.ofNullable(byPlace.get(new Place(share.loop().file(), found.place(), found.depth())))
                    .ifPresent(key -> keys.put(share.loop(), key));
        }
        return keys;
    }
}
