package dev.exegete.run;

import dev.exegete.api.Cycles;
import dev.exegete.api.Outcome;
import dev.exegete.code.Value;
import dev.exegete.counters.Event;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Counters;
import dev.exegete.harness.Mappings;
import dev.exegete.harness.Program;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import dev.exegete.harness.Startup;
import dev.exegete.isa.Frames;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs visits in a child process. A fault costs one visit, and a process that dies is started again. */
public final class ProcessExecution implements Execution {
    /** The CPU time that one visit may take. */
    public static final Duration DEADLINE = Duration.ofSeconds(1);

    // Each of these takes a microsecond or two: long against the clock's step, short against a busy spell.
    private static final int REFERENCE_TRIPS = 40;
    private static final int FILLER_TRIPS = 128;

    private static final int OBSERVED_WORDS = 8;

    /** A long loop of up to so many instructions fits the smallest uop cache together with the short one and the clock's. */
    private static final int CACHED_INSTRUCTIONS = 600;

    private static final int RELOAD_TRIPS = 16;

    private final Runner runner;
    private final Program program;
    private final Frames frames;
    private final Optional<Event> cycles;
    private List<Counters.Group> groups = List.of();
    private @Nullable Child child;

    /** With a counter for {@code cycles}, it is read around every loop but the filler. */
    public ProcessExecution(Runner runner, Program program, Frames frames, Optional<Event> cycles) {
        this.cycles = cycles;
        this.runner = runner;
        this.program = program;
        this.frames = frames;
    }

    /** What to feed a kept program so that it runs each of its loops once. */
    public static byte[] replay(Program program) {
        Script script = new Script(program);
        program.space().ifPresent(space -> Mappings.add(script, space));
        for (Program.Pair pair : program.subjects()) {
            script.run(pair.shorter(), 1);
            script.run(pair.longer(), 1);
        }
        return script.finish();
    }

    /** Starts the process now, rather than while a sampler is waiting for it. */
    public ProcessExecution start() {
        started();
        return this;
    }

    @Override
    public Work work(int snippet) {
        Program.Pair subject = pair(snippet);
        int referenceCycles = referenceTrips() * program.referenceCycles();
        int copies = subject.snippet().copies();
        return new Work(
                FILLER_TRIPS * (program.filler().longer().repeats() + 1), // The loop's branch takes a slot too.
                referenceCycles * program.reference().shorter().repeats(),
                referenceCycles * program.reference().longer().repeats(),
                copies * subject.shorter().repeats(),
                copies * subject.longer().repeats(),
                (subject.snippet().loop().keepsFlags() ? 6 : 1)
                        + 2 * subject.snippet().setup().perTrip().size(),
                subject.snippet().heavy()
                        * (subject.longer().repeats() - subject.shorter().repeats()),
                subject.snippet().timing(),
                evicts(subject));
    }

    /** Long code pushes the clock's own loops out of the uop cache, and they would never again pass for quiet. */
    private static boolean evicts(Program.Pair subject) {
        return subject.longer().repeats() * subject.snippet().instructions() > CACHED_INSTRUCTIONS;
    }

    private Program.Pair pair(int snippet) {
        return snippet == CONTROL ? program.control() : program.subjects().get(snippet);
    }

    private int referenceTrips() {
        return Math.ceilDiv(REFERENCE_TRIPS, program.referenceCycles());
    }

    @Override
    public List<Outcome> run(List<Visit> visits, OptionalInt cpu) {
        List<Outcome> outcomes = new ArrayList<>(visits.size());
        boolean oneByOne = false;
        while (outcomes.size() < visits.size()) {
            int next = outcomes.size();
            try {
                exchange(visits.subList(next, oneByOne ? next + 1 : visits.size()), cpu, outcomes);
            } catch (Child.Lost e) {
                child = null;
                if (oneByOne) {
                    outcomes.add(new Outcome.Died(String.valueOf(e.getMessage())));
                }
                oneByOne = true; // A dead process does not say which visit killed it, or whether any did.
            }
        }
        return outcomes;
    }

    /** Sends as many visits as fit in a script, and adds their outcomes up to and including the first fault. */
    private void exchange(List<Visit> visits, OptionalInt cpu, List<Outcome> outcomes) throws Child.Lost {
        Child running = started();
        Script script = new Script(program);
        int pinned = cpu.isPresent() ? Startup.pin(script, cpu.getAsInt()) : -1;
        Runnable deadline = Startup.deadlines(script, DEADLINE);
        List<Integer> starts = new ArrayList<>();
        List<Integer> ends = new ArrayList<>();
        for (int i = 0; i < visits.size() && !script.isFull(); i++) {
            deadline.run();
            starts.add(add(script, visits.get(i)));
            ends.add(script.results());
        }
        Startup.deadline(script, Duration.ZERO);

        Reply reply = running.exchange(script);
        LongBuffer words = reply.words();
        if (pinned >= 0 && pinned < words.limit() && words.get(pinned) != 0) {
            throw new EnvironmentException("the kernel refused to run the program on CPU " + cpu.getAsInt());
        }
        for (int i = 0; i < starts.size(); i++) {
            if (ends.get(i) > words.limit()) {
                close(); // What the faulting code overwrote is not known.
                outcomes.add(reply.fault()
                        .<Outcome>map(Outcome.Signalled::new)
                        .orElse(new Outcome.Died("it cut its reply short")));
                return;
            }
            outcomes.add(read(words.position(starts.get(i)), visits.get(i)));
        }
    }

    /** Gives the index of the first result that counts. */
    private int add(Script script, Visit visit) {
        Program.Pair subject = pair(visit.snippet());

        // Untimed: brings code and data into the caches, and trains the branch predictor.
        script.repeat(visit.warmUps(), () -> script.warm(subject.longer(), visit.trips()));
        script.warm(subject.shorter(), visit.trips());
        Optional<Counters> counters = groups.stream().findFirst().map(group -> new Counters(script, program, group));
        BiConsumer<Program.Kernel, Long> time = (kernel, trips) ->
                counters.ifPresentOrElse(counter -> counter.count(kernel, trips), () -> script.run(kernel, trips));
        long referenceTrips = (long) visit.stretch() * referenceTrips();
        long fillerTrips = (long) visit.stretch() * FILLER_TRIPS;
        Runnable reload = () -> {
            if (evicts(subject)) {
                Stream.of(
                                program.reference().shorter(),
                                program.reference().longer(),
                                program.filler().longer())
                        .forEach(kernel -> script.warm(kernel, RELOAD_TRIPS));
            }
        };
        reload.run();
        int start = script.results();
        counters.ifPresent(Counters::read);
        script.run(program.filler().longer(), fillerTrips);
        script.repeat(visit.rounds(), () -> {
            time.accept(program.reference().shorter(), referenceTrips);
            time.accept(program.reference().longer(), referenceTrips);
            time.accept(subject.shorter(), visit.trips());
            time.accept(subject.longer(), visit.trips());
            reload.run();
            script.run(program.filler().longer(), fillerTrips);
        });
        script.status();
        script.observed(subject.snippet().observed().size());
        return start;
    }

    private Outcome read(LongBuffer words, Visit visit) {
        Optional<Counters.Results> counted =
                groups.stream().findFirst().map(group -> new Counters.Results(words, group));
        List<Round> rounds = new ArrayList<>(visit.rounds());
        long filler = words.get();
        while (rounds.size() < visit.rounds()) {
            rounds.add(
                    counted.isPresent()
                            ? countedRound(filler, counted.get(), words)
                            : new Round(filler, words.get(), words.get(), words.get(), words.get(), words.get(), null));
            filler = rounds.getLast().fillerAfter();
        }
        List<String> exceptions = frames.exceptions(words.get());
        List<Value> observed = new ArrayList<>();
        for (int left = pair(visit.snippet()).snippet().observed().size(); left > 0; left--) {
            observed.add(
                    new Value(Stream.generate(words::get).limit(OBSERVED_WORDS).toList()));
        }
        return new Outcome.Timed(rounds, new Witness(exceptions, observed));
    }

    private static Round countedRound(long fillerBefore, Counters.Results results, LongBuffer words) {
        List<Counters.Results.Counted> runs = List.of(results.next(), results.next(), results.next(), results.next());
        long[] ticks = runs.stream().mapToLong(Counters.Results.Counted::ticks).toArray();
        long[] counts =
                runs.stream().mapToLong(run -> run.tally().values().getFirst()).toArray();
        boolean multiplexed = runs.stream().anyMatch(run -> run.tally().isMultiplexed());
        return new Round(
                fillerBefore,
                ticks[0],
                ticks[1],
                ticks[2],
                ticks[3],
                words.get(),
                new Cycles(counts[0], counts[1], counts[2], counts[3], multiplexed));
    }

    private Child started() {
        if (child == null) {
            child = runner.startConfined(program, opened -> {
                groups = Groups.open(opened, program, cycles.stream().toList(), 1);
                return Groups.files(groups);
            });
        }
        return child;
    }

    @Override
    public void close() {
        if (child != null) {
            child.close();
            child = null;
        }
    }
}
