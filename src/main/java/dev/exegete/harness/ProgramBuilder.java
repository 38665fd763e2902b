package dev.exegete.harness;

import static dev.exegete.isa.Primitives.Temp.A;
import static dev.exegete.isa.Primitives.Temp.B;
import static java.util.Objects.requireNonNull;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Scratch;
import dev.exegete.code.Snippet;
import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lays snippets out as kernels behind the interpreter, and wraps the whole as an ELF file. */
public final class ProgramBuilder {
    private static final int LINE_BYTES = 64;
    static final int CLOCK_PAIRS = 3;

    /** One snippet's code before it is assembled. */
    private record Draft(Snippet snippet, Unrolling unrolling, List<Code> before, List<Code> after) {
        List<Integer> repeats() {
            return List.of(unrolling.shortRepeats(snippet), unrolling.longRepeats(snippet));
        }
    }

    private final Target target;
    private final Assembler assembler;
    private final Layout layout;
    private final Code startClock;
    private final Code stopClock;

    private final Map<MemoryFill, Code> fills = new HashMap<>();
    private final Map<List<RegisterValue>, List<Code>> setUps = new HashMap<>();
    private final Map<Bytes, Long> constants = new HashMap<>();
    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private final Optional<AddressSpace> space;
    private final Text text;

    /** Where the snippets go if the user has given them an address. */
    private final Optional<Text> placed;

    private ProgramBuilder(Target target, Assembler assembler, Optional<AddressSpace> space) {
        this.space = space;
        this.target = target;
        this.assembler = assembler;
        this.layout = space.map(Layout::beside).orElse(Layout.DEFAULT);
        this.text = new Text(layout.text(), target.abi().model());
        this.placed = space.stream()
                .flatMapToLong(user -> user.codeAddress().stream())
                .mapToObj(address -> new Text(address, target.abi().model()))
                .findFirst();
        this.startClock = readClock(target.primitives(), layout.started());
        this.stopClock = readClock(target.primitives(), layout.stopped());
    }

    /** A program whose snippets use the scratch memory. */
    public static Program build(Target target, Assembler assembler, List<Snippet> snippets, Unrolling unrolling) {
        return build(target, assembler, snippets, unrolling, Optional.empty(), ClockLoops.plain(target.frames()));
    }

    public static Program build(
            Target target,
            Assembler assembler,
            List<Snippet> snippets,
            Unrolling unrolling,
            Optional<AddressSpace> space,
            ClockLoops clock) {
        return new ProgramBuilder(target, assembler, space).build(snippets, unrolling, clock);
    }

    private Program build(List<Snippet> snippets, Unrolling unrolling, ClockLoops clock) {
        Code interpreter = Interpreter.code(target, layout);
        Bytes interpreterBytes =
                assembler.assemble(List.of(interpreter)).getFirst().bytes();
        Map<Interpreter.Entry, Long> entries =
                Interpreter.entries(interpreterBytes, layout, target.abi().model());
        text.interpreter(interpreterBytes, requireNonNull(entries.get(Interpreter.Entry.START)), layout.kernels());

        Primitives cpu = target.primitives();
        Code resume = Code.text(cpu.constant(A, requireNonNull(entries.get(Interpreter.Entry.RESUME))), cpu.jumpTo(A));
        List<Code> finish = List.of(target.frames().finish(layout.status(), this::constant), resume);
        List<Draft> drafts = new ArrayList<>();
        drafts.add(draft(clock.reference(), Unrolling.NORMAL, List.of(resume)));
        drafts.add(draft(clock.filler(), Unrolling.NORMAL, List.of(resume)));
        drafts.add(draft(target.frames().referenceChain(), Unrolling.NORMAL, finish));
        snippets.forEach(snippet -> drafts.add(draft(snippet, unrolling, finish)));
        List<Program.Pair> pairs = place(drafts);

        List<Elf.Segment> segments = new ArrayList<>(List.of(
                text.segment(),
                Elf.Segment.zeros(layout.base(), layout.pool() - layout.base()),
                new Elf.Segment(layout.pool(), pool.size(), Bytes.of(pool.toByteArray()), Elf.READ, List.of())));
        if (space.isEmpty()) {
            segments.add(Elf.Segment.zeros(Scratch.ADDRESS, Scratch.SIZE));
        }
        placed.map(Text::segment).ifPresent(code -> {
            if (space.orElseThrow().isMapped(code.address(), code.size())) {
                throw new BadInputException(
                        "its " + code.size() + " bytes of loops at SNIPPET-ADDRESS would overlap a mapping");
            }
            segments.add(code);
        });
        return new Program(
                target.abi(),
                layout,
                entries,
                pairs,
                clock.referenceCycles(),
                Elf.executable(target.abi(), segments),
                space);
    }

    private Draft draft(Snippet snippet, Unrolling unrolling, List<Code> ending) {
        List<Code> before = new ArrayList<>();
        snippet.setup().memory().forEach(fill -> before.add(fills.computeIfAbsent(fill, this::fill)));
        before.add(startClock);
        before.addAll(target.frames().startLoop(snippet.loop(), layout.trips()));
        before.addAll(setUps.computeIfAbsent(
                snippet.setup().registers(), values -> target.frames().setRegisters(values, this::constant)));
        List<Code> after = new ArrayList<>(target.frames().storeRegisters(snippet.observed(), layout.observed()));
        after.add(stopClock);
        after.addAll(ending);
        return new Draft(snippet, unrolling, before, after);
    }

    /** Takes two trips to the assembler, since the jump that closes a loop needs the size of its body. */
    private List<Program.Pair> place(List<Draft> drafts) {
        List<Code> pieces = new ArrayList<>();
        for (Draft draft : drafts) {
            pieces.addAll(draft.before());
            pieces.addAll(draft.snippet().setup().perTrip());
            pieces.addAll(draft.snippet().body());
            pieces.addAll(draft.after());
        }
        Iterator<Encoding.Encoded> encoded = assembler.assemble(pieces).iterator();

        List<Program.Parts> open = new ArrayList<>();
        List<Code> closers = new ArrayList<>();
        for (Draft draft : drafts) {
            Bytes before = Bytes.join(next(encoded, draft.before()));
            Bytes perTrip = Bytes.join(next(encoded, draft.snippet().setup().perTrip()));
            Bytes body = target.frames().pack(next(encoded, draft.snippet().body()));
            open.add(new Program.Parts(before, perTrip, body, Bytes.EMPTY, Bytes.join(next(encoded, draft.after()))));
            for (int repeats : draft.repeats()) {
                Optional<Code.Raw> entry =
                        draft.snippet().scaled().map(whole -> whole.entries().get(repeats - 1));
                int loopBytes =
                        perTrip.size() + entry.map(code -> code.bytes().size()).orElse(repeats * body.size());
                closers.add(target.frames().closeLoop(draft.snippet().loop(), layout.trips(), loopBytes));
            }
        }
        List<Encoding.Encoded> closes = assembler.assemble(closers);

        List<Program.Pair> pairs = new ArrayList<>();
        for (int i = 0; i < drafts.size(); i++) {
            Snippet snippet = drafts.get(i).snippet();
            List<Integer> repeats = drafts.get(i).repeats();
            Text into = i < CLOCK_PAIRS ? text : placed.orElse(text);
            snippet.scaled().ifPresent(whole -> into.shared(snippet.title(), whole));
            Program.Kernel longer = into.kernel(
                    snippet, open.get(i).closedBy(closes.get(2 * i + 1).bytes()), repeats.get(1));
            Program.Kernel shorter =
                    into.kernel(snippet, open.get(i).closedBy(closes.get(2 * i).bytes()), repeats.get(0));
            pairs.add(new Program.Pair(snippet, shorter, longer));
        }
        return pairs;
    }

    /** The bytes of some pieces, which are the next to have been assembled. */
    private static List<Bytes> next(Iterator<Encoding.Encoded> encoded, List<Code> pieces) {
        List<Bytes> parts = new ArrayList<>(pieces.size());
        while (parts.size() < pieces.size()) {
            parts.add(encoded.next().bytes());
        }
        return parts;
    }

    private long constant(Bytes constant) {
        return constants.computeIfAbsent(constant, _ -> {
            pool.writeBytes(new byte[Math.floorMod(-pool.size(), LINE_BYTES)]);
            constant.appendTo(pool);
            return layout.pool() + pool.size() - constant.size();
        });
    }

    /** A load that meets one of these stores in flight teaches the core to hold that load back from then on. */
    private Code fill(MemoryFill fill) {
        return Code.text(FillLoop.of(target, fill), target.primitives().drainStores());
    }

    private static Code readClock(Primitives cpu, long into) {
        return Code.text(cpu.readClock(), cpu.constant(B, into), cpu.store(A, B, 0));
    }
}
