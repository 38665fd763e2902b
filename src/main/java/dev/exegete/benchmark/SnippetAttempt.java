package dev.exegete.benchmark;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Loop;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.code.Value;
import dev.exegete.input.Annotations;
import dev.exegete.input.Limits;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Register;
import dev.exegete.sampling.Reading;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One way of starting a user's code, with the memory that it has been given so far. */
final class SnippetAttempt {
    /** Memory beyond this is not set again before each run, since that would push it all out of the cache. */
    private static final int MOST_REFILLED_BYTES = 32 << 10;

    private final UserCode target;
    private final SnippetBenchmarker.Prepared code;
    private final InitialState start;
    private final Loop loop;
    private final PageMapper pages;

    SnippetAttempt(UserCode target, SnippetBenchmarker.Prepared code, InitialState.Guess guess) {
        Annotations annotations = code.source().annotations();
        this.target = target;
        this.code = code;
        this.start = InitialState.of(target, code.routine(), annotations, code.defined(), guess);
        List<Register> taken = Stream.concat(
                        code.routine().touched().stream(),
                        start.registers().stream().map(RegisterValue::register))
                .toList();
        this.loop =
                target.loop(taken, annotations.loopRegister(), code.routine().readsFlags());
        this.pages = new PageMapper(start.memory(), start.pattern(), target.abi());
    }

    SnippetBenchmarker.Prepared code() {
        return code;
    }

    boolean startsLike(SnippetAttempt other) {
        return start.equals(other.start);
    }

    AddressSpace memory() {
        return pages.memory();
    }

    /** Memory is set again before each run only if one run could change what the next one loads. */
    Snippet snippet() {
        UserCode.Routine routine = code.routine();
        Setup setup = new Setup(
                start.registers(), routine.loads() && routine.stores() ? refills() : List.of(), start.perTrip());
        return new Snippet(
                code.source().name(),
                setup,
                List.of(routine.code()),
                1,
                routine.instructions(),
                routine.heavy(),
                loop,
                List.of(),
                Timing.USUAL);
    }

    /** Runs the code in a process of its own, and again for as long as mapping a page that it faults on may help. */
    Reading run(Repeater repeater) {
        Reading reading;
        do {
            reading = repeater.once(List.of(snippet()), Optional.of(memory())).getFirst();
        } while (reading.signalled().filter(pages::handle).isPresent());
        return reading;
    }

    /** Each storage once, through its first mapping, for as long as the budget lasts. */
    private List<MemoryFill> refills() {
        List<MemoryFill> fills = new ArrayList<>();
        Set<AddressSpace.Storage> seen = new HashSet<>();
        int left = MOST_REFILLED_BYTES;
        for (AddressSpace.Mapping mapping : memory().mappings()) {
            AddressSpace.Storage storage = mapping.storage();
            int size = storage.size() & -Long.BYTES;
            if (seen.add(storage)
                    && size > 0
                    && size <= left
                    && storage.pattern().size() <= Limits.PATTERN_BYTES) {
                int period = storage.pattern().size() * (storage.pattern().size() % Long.BYTES == 0 ? 1 : Long.BYTES);
                fills.add(new MemoryFill(mapping.address(), size, Value.of(storage.tiled(period))));
                left -= size;
            }
        }
        return fills;
    }

    /** What the user should know of how the code was run. */
    List<String> notes(Reading reading) {
        List<String> notes = new ArrayList<>();
        if (reading.signalled().isPresent() && pages.isExhausted()) {
            notes.add("automatic mapping stopped at its limit of " + PageMapper.MOST_PAGES + " pages or "
                    + PageMapper.MOST_FAULTS + " faults");
        } else if (pages.pages() > 0 && reading.witnessed().isPresent()) {
            String count = pages.pages() + (pages.pages() == 1 ? " page" : " pages");
            notes.add("mapped " + count + " after faults" + (pages.shares() ? ", onto shared storage" : ""));
        }
        notes.addAll(code.routine().notes());
        Register wanted = code.source().annotations().loopRegister();
        Register counter = loop.counter();
        if (wanted != null && (counter == null || !counter.overlaps(wanted))) {
            notes.add("the loop counts in " + (counter == null ? "memory" : counter) + ", since " + wanted
                    + " is not free");
        }
        if (!reading.exceptions().isEmpty()) {
            notes.add("floating-point exceptions: " + String.join(", ", reading.exceptions()));
        }
        return notes;
    }

    /** The annotations that would ask for what was guessed. */
    List<String> inferred() {
        AddressSpace given = code.source().annotations().memory();
        List<String> memoryLines = Annotations.describe(
                memory().storages().stream()
                        .filter(storage -> !given.storages().contains(storage))
                        .toList(),
                memory().mappings().stream()
                        .filter(mapping -> !given.mappings().contains(mapping))
                        .toList(),
                target.abi().model());
        Stream<String> registerLines = start.inferred().stream()
                .map(value -> Annotations.PREFIX + "DEFREG " + value.register() + " " + target.digits(value));
        return Stream.concat(registerLines, memoryLines.stream()).toList();
    }
}
