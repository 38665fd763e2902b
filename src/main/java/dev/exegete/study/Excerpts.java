package dev.exegete.study;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Loop;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.failure.BadInputException;
import dev.exegete.harness.Fault;
import dev.exegete.harness.Listing;
import dev.exegete.input.Annotations;
import dev.exegete.input.Excerpt;
import dev.exegete.input.Limits;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.Register;
import dev.exegete.measure.Bench;
import dev.exegete.measure.Effort;
import dev.exegete.measure.Reading;
import dev.exegete.results.Figure;
import dev.exegete.results.Labels;
import dev.exegete.results.SnippetResult;
import dev.exegete.results.Status;
import dev.exegete.results.Trial;
import dev.exegete.target.UserCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times code that users bring, each piece in processes of its own. Thread-safe. */
public final class Excerpts {
    /** Code that is known to be fit to run. */
    public record Prepared(Excerpt excerpt, UserCode.Routine routine, List<RegisterValue> defined) {}

    /** Memory beyond this is not set again before each run, since that would push it all out of the cache. */
    private static final int MOST_REFILLED_BYTES = 32 << 10;

    private static final double AGREEMENT = 0.05;

    /** One way of starting the code, and what came of it. */
    private record Attempt(Start start, Pager pager, Loop loop, Reading reading) {}

    private final Llvm llvm;
    private final UserCode target;
    private final Bench bench;

    public Excerpts(Llvm llvm, UserCode target, Bench bench) {
        this.llvm = llvm;
        this.target = target;
        this.bench = bench;
    }

    /** A result with a prediction alone, for a machine that is not there to be measured. */
    public static SnippetResult predict(Llvm llvm, Excerpt excerpt) {
        Prediction prediction = Prediction.of(llvm, excerpt.code());
        List<String> notes = prediction.cycles() == null ? prediction.notes() : List.of("a prediction for " + llvm.cpu() + ", not a measurement");
        var trial = new Trial(Status.ASSEMBLED, null, null, null, List.of());
        return result(excerpt, excerpt.code(), trial, prediction, notes, excerpt.annotations().memory(), List.of());
    }

    /** Throws {@link BadInputException} for what can be refused without running anything. */
    public Prepared prepare(Excerpt excerpt) {
        Annotations annotations = excerpt.annotations();
        List<RegisterValue> defined = List.of();
        for (Annotations.Definition each : annotations.registers()) {
            try {
                defined = target.define(defined, each.register(), each.number(), each.bits());
            } catch (BadInputException e) {
                throw e.at(each.where());
            }
        }
        boolean placed = annotations.memory().codeAddress().isPresent();
        return new Prepared(excerpt, target.prepare(excerpt.code(), excerpt.references(), Start.area(annotations), placed), defined);
    }

    /** Times the code in so many processes. The middle figure stands, and it is unstable unless most agree with it. */
    public SnippetResult measure(Prepared code, Effort effort, int processes) {
        Attempt attempt = search(code, effort);
        List<Trial> trials = new ArrayList<>(List.of(trial(code, attempt.reading())));
        boolean timed = attempt.reading() instanceof Reading.Steady || attempt.reading() instanceof Reading.Unsteady;
        while (timed && trials.size() < (trials.getFirst().status() == Status.MEASURED ? processes : processes + 2) && !isEnough(trials, processes)) {
            trials.add(trial(code, run(code, attempt.start(), attempt.pager(), attempt.loop(), effort)));
        }
        Trial trial = middle(trials);
        Prediction prediction = Prediction.of(llvm, code.routine().own());
        List<String> notes = new ArrayList<>(Stream.ofNullable(trial.detail()).toList());
        notes.addAll(notes(code, attempt));
        notes.addAll(prediction.notes());
        return result(code.excerpt(), code.routine().code().bytes(), trial, prediction, notes, attempt.pager().memory(), inferred(code, attempt));
    }

    private static boolean isEnough(List<Trial> trials, int processes) {
        return trials.stream().filter(trial -> trial.status() == Status.MEASURED).count() >= processes;
    }

    /** Tries each guess at start values until one runs; if none does, the first one's failure is the one to report. */
    private Attempt search(Prepared code, Effort effort) {
        Annotations annotations = code.excerpt().annotations();
        List<Attempt> failed = new ArrayList<>();
        for (Start.Guess guess : Start.Guess.values()) {
            Start start = Start.of(target, code.routine(), annotations, code.defined(), guess);
            if (failed.stream().anyMatch(earlier -> earlier.start().equals(start))) {
                continue;
            }
            List<Register> taken = Stream.concat(code.routine().touched().stream(), start.registers().stream().map(RegisterValue::register)).toList();
            Loop loop = target.loop(taken, annotations.loopRegister(), code.routine().readsFlags());
            Pager pager = new Pager(start.memory(), start.pattern());
            Attempt attempt = new Attempt(start, pager, loop, run(code, start, pager, loop, effort));
            if (fault(attempt.reading()).filter(fault -> fault.isMemory() || fault.isArithmetic()).isEmpty()) {
                return failed.isEmpty() || attempt.reading().witnessed().isPresent() ? attempt : failed.getFirst();
            }
            failed.add(attempt);
        }
        return failed.getFirst();
    }

    private Reading run(Prepared code, Start start, Pager pager, Loop loop, Effort effort) {
        UserCode.Routine routine = code.routine();
        Reading reading;
        do {
            Setup setup = new Setup(start.registers(), routine.stores() ? refills(pager.memory()) : List.of(), start.perTrip());
            var snippet = new Snippet(code.excerpt().name(), setup, List.of(routine.code()), 1, routine.instructions(), routine.heavy(), loop, List.of());
            reading = bench.read(snippet, pager.memory(), effort);
        } while (fault(reading).filter(pager::handle).isPresent());
        return reading;
    }

    private static Optional<Fault> fault(Reading reading) {
        return reading instanceof Reading.Faulted faulted ? Optional.ofNullable(faulted.fault()) : Optional.empty();
    }

    /** Each storage once, through its first mapping, for as long as the budget lasts. */
    private static List<MemoryFill> refills(AddressSpace memory) {
        List<MemoryFill> fills = new ArrayList<>();
        Set<AddressSpace.Storage> seen = new HashSet<>();
        int left = MOST_REFILLED_BYTES;
        for (AddressSpace.Mapping mapping : memory.mappings()) {
            AddressSpace.Storage storage = mapping.storage();
            int size = storage.size() & -Long.BYTES;
            if (seen.add(storage) && size > 0 && size <= left && storage.pattern().size() <= Limits.PATTERN_BYTES) {
                int period = storage.pattern().size() * (storage.pattern().size() % Long.BYTES == 0 ? 1 : Long.BYTES);
                fills.add(new MemoryFill(mapping.address(), size, Value.of(storage.tiled(period))));
                left -= size;
            }
        }
        return fills;
    }

    private Trial trial(Prepared code, Reading reading) {
        return Trials.of(reading, Listing.lines(code.routine().code().bytes(), llvm), 1, bench.clock());
    }

    private static Trial middle(List<Trial> trials) {
        List<Trial> steady = trials.stream()
                .filter(trial -> trial.trusted().isPresent())
                .sorted(Comparator.comparingDouble(trial -> trial.trusted().orElseThrow().cycles()))
                .toList();
        if (steady.isEmpty()) {
            return trials.getLast();
        }
        Trial middle = steady.get((steady.size() - 1) / 2);
        Figure figure = middle.trusted().orElseThrow();
        List<Double> all = steady.stream().map(trial -> trial.trusted().orElseThrow().cycles()).toList();
        Figure wide = figure.covering(all.getFirst(), all.getLast());
        if (2 * all.stream().filter(cycles -> Math.abs(cycles - figure.cycles()) <= AGREEMENT * figure.cycles()).count() > all.size()) {
            return middle.with(wide, null);
        }
        String detail = all.stream().map(Labels::cycles).collect(Collectors.joining(", ", "the figure changes from run to run: ", ""));
        return new Trial(Status.UNSTABLE, Consensus.NOT_REPEATABLE, detail, wide, middle.evidence());
    }

    private static List<String> notes(Prepared code, Attempt attempt) {
        List<String> notes = new ArrayList<>();
        Pager pager = attempt.pager();
        if (fault(attempt.reading()).isPresent() && pager.isExhausted()) {
            notes.add("automatic mapping stopped at its limit of " + Pager.MOST_PAGES + " pages or " + Pager.MOST_FAULTS + " faults");
        } else if (pager.pages() > 0 && attempt.reading().witnessed().isPresent()) {
            notes.add("mapped " + pager.pages() + (pager.pages() == 1 ? " page" : " pages") + " after faults" + (pager.shares() ? ", onto shared storage" : ""));
        }
        notes.addAll(code.routine().notes());
        Register wanted = code.excerpt().annotations().loopRegister();
        Register counter = attempt.loop().counter();
        if (wanted != null && (counter == null || !counter.overlaps(wanted))) {
            notes.add("the loop counts in " + (counter == null ? "memory" : counter) + ", since " + wanted + " is not free");
        }
        if (!attempt.reading().exceptions().isEmpty()) {
            notes.add("floating-point exceptions: " + String.join(", ", attempt.reading().exceptions()));
        }
        return notes;
    }

    private List<String> inferred(Prepared code, Attempt attempt) {
        AddressSpace given = code.excerpt().annotations().memory();
        AddressSpace all = attempt.pager().memory();
        return Stream.concat(
                        attempt.start().inferred().stream().map(value -> Annotations.PREFIX + "DEFREG " + value.register() + " " + target.digits(value)),
                        Annotations.describe(
                                all.storages().stream().filter(storage -> !given.storages().contains(storage)).toList(),
                                all.mappings().stream().filter(mapping -> !given.mappings().contains(mapping)).toList())
                                .stream())
                .toList();
    }

    private static SnippetResult result(
            Excerpt excerpt, Bytes code, Trial trial, Prediction prediction, List<String> notes, AddressSpace memory, List<String> inferred) {
        return new SnippetResult(
                excerpt.name(),
                excerpt.line(),
                trial.status(),
                trial.reason(),
                List.copyOf(notes),
                trial.figure(),
                prediction.cycles(),
                code.hex(),
                memory.storages().stream().map(each -> new SnippetResult.MemoryValue(each.name(), each.size(), each.pattern().reversed().hex())).toList(),
                memory.mappings().stream().map(each -> new SnippetResult.MemoryMapping(each.address(), each.storage().name())).toList(),
                inferred,
                trial.evidence());
    }
}
