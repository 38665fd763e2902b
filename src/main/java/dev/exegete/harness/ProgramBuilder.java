package dev.exegete.harness;

import static dev.exegete.target.Primitives.Temp.A;
import static dev.exegete.target.Primitives.Temp.B;
import static dev.exegete.target.Primitives.Temp.C;
import static java.util.Objects.requireNonNull;

import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.Scratch;
import dev.exegete.code.Snippet;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.target.Primitives;
import dev.exegete.target.Target;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Lays snippets out as kernels behind the interpreter, and wraps the whole as an ELF file. */
public final class ProgramBuilder {
    private static final int LINE_BYTES = 64;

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
    private final Map<Code, Encoding.Encoded> encoded = new HashMap<>();
    private final Map<Bytes, Long> constants = new HashMap<>();
    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final List<Elf.Symbol> symbols = new ArrayList<>();

    private ProgramBuilder(Target target, Assembler assembler, Layout layout) {
        this.target = target;
        this.assembler = assembler;
        this.layout = layout;
        this.startClock = readClock(target.primitives(), layout.started());
        this.stopClock = readClock(target.primitives(), layout.stopped());
    }

    public static Program build(Target target, Assembler assembler, List<Snippet> snippets, Unrolling unrolling) {
        return new ProgramBuilder(target, assembler, Layout.DEFAULT).build(snippets, unrolling);
    }

    private Program build(List<Snippet> snippets, Unrolling unrolling) {
        Code interpreter = Interpreter.code(target, layout);
        Bytes interpreterBytes = requireNonNull(
                        assembler.assemble(List.of(interpreter)).get(interpreter))
                .bytes();
        Map<Interpreter.Entry, Long> entries = Interpreter.entries(interpreterBytes, layout);
        interpreterBytes.appendTo(text);
        symbols.add(new Elf.Symbol("interpreter", requireNonNull(entries.get(Interpreter.Entry.START)), 0));
        text.writeBytes(new byte[(int) (layout.kernels() - here())]);

        Primitives cpu = target.primitives();
        Code resume = Code.text(cpu.constant(A, requireNonNull(entries.get(Interpreter.Entry.RESUME))), cpu.jumpTo(A));
        List<Code> finish = List.of(target.frames().finish(layout.status(), this::constant), resume);
        List<Draft> drafts = new ArrayList<>();
        drafts.add(draft(target.frames().referenceChain(), Unrolling.NORMAL, List.of(resume)));
        drafts.add(draft(target.frames().filler(), Unrolling.NORMAL, List.of(resume)));
        snippets.forEach(snippet -> drafts.add(draft(snippet, unrolling, finish)));
        List<Program.Pair> pairs = place(drafts);

        List<Elf.Segment> data = List.of(
                new Elf.Segment(Scratch.ADDRESS, Scratch.SIZE, Bytes.EMPTY, Elf.READ | Elf.WRITE),
                new Elf.Segment(layout.base(), layout.pool() - layout.base(), Bytes.EMPTY, Elf.READ | Elf.WRITE),
                new Elf.Segment(layout.pool(), pool.size(), Bytes.of(pool.toByteArray()), Elf.READ));
        Bytes elf = Elf.executable(target.abi().elfMachine(), data, layout.text(), text.toByteArray(), symbols);
        return new Program(target.abi(), layout, entries, pairs, elf);
    }

    private Draft draft(Snippet snippet, Unrolling unrolling, List<Code> ending) {
        List<Code> before = new ArrayList<>();
        snippet.setup().memory().forEach(fill -> before.add(fill(fill)));
        before.add(startClock);
        before.addAll(target.frames().startLoop(snippet.loop(), layout.trips()));
        before.addAll(target.frames().setRegisters(snippet.setup().registers(), this::constant));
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
        encoded.putAll(assembler.assemble(pieces));

        List<Program.Parts> open = new ArrayList<>();
        List<Code> closers = new ArrayList<>();
        for (Draft draft : drafts) {
            Bytes perTrip = bytes(draft.snippet().setup().perTrip());
            Bytes body = bytes(draft.snippet().body());
            open.add(new Program.Parts(bytes(draft.before()), perTrip, body, Bytes.EMPTY, bytes(draft.after())));
            for (int repeats : draft.repeats()) {
                int loopBytes = perTrip.size() + repeats * body.size();
                closers.add(target.frames().closeLoop(draft.snippet().loop(), layout.trips(), loopBytes));
            }
        }
        encoded.putAll(assembler.assemble(closers));

        List<Program.Pair> pairs = new ArrayList<>();
        for (int i = 0; i < drafts.size(); i++) {
            Snippet snippet = drafts.get(i).snippet();
            List<Integer> repeats = drafts.get(i).repeats();
            pairs.add(new Program.Pair(
                    snippet,
                    append(snippet, open.get(i), closers.get(2 * i), repeats.get(0)),
                    append(snippet, open.get(i), closers.get(2 * i + 1), repeats.get(1))));
        }
        return pairs;
    }

    /** Pads before the entry, not before the loop, so that the loop starts a cache line and no padding runs. */
    private Program.Kernel append(Snippet snippet, Program.Parts open, Code closer, int repeats) {
        var parts = new Program.Parts(open.before(), open.perTrip(), open.body(), bytes(List.of(closer)), open.after());
        text.writeBytes(new byte[Math.floorMod(-(here() + parts.before().size()), LINE_BYTES)]);
        long entry = here();
        parts.before().appendTo(text);
        long top = here();
        parts.perTrip().appendTo(text);
        for (int i = 0; i < repeats; i++) {
            parts.body().appendTo(text);
        }
        parts.close().appendTo(text);
        parts.after().appendTo(text);
        symbols.add(new Elf.Symbol(snippet.title() + " x" + repeats, entry, here() - entry));
        return new Program.Kernel(entry, top, repeats, parts);
    }

    private long here() {
        return layout.text() + text.size();
    }

    private Bytes bytes(List<Code> pieces) {
        List<Bytes> parts = new ArrayList<>(pieces.size());
        for (Code piece : pieces) {
            parts.add(requireNonNull(encoded.get(piece)).bytes());
        }
        return Bytes.join(parts);
    }

    private long constant(Bytes constant) {
        return constants.computeIfAbsent(constant, _ -> {
            pool.writeBytes(new byte[Math.floorMod(-pool.size(), LINE_BYTES)]);
            constant.appendTo(pool);
            return layout.pool() + pool.size() - constant.size();
        });
    }

    private Code fill(MemoryFill fill) {
        Primitives cpu = target.primitives();
        int words = fill.value().words().size();
        StringJoiner lines = new StringJoiner("\n");
        lines.add(cpu.constant(B, fill.address()))
                .add(cpu.constant(C, fill.size()))
                .add("1:");
        for (int i = 0; i < words; i++) {
            lines.add(cpu.constant(A, fill.value().word(i)))
                    .add(cpu.store(A, B, 0))
                    .add(cpu.add(B, Long.BYTES));
        }
        lines.add(cpu.add(C, -words * Long.BYTES)).add(cpu.jumpIfPositive(C, "1b"));
        // A load that meets one of these stores in flight teaches the core to hold that load back from then on.
        return new Code.Text(lines.add(cpu.drainStores()).toString());
    }

    private static Code readClock(Primitives cpu, long into) {
        return Code.text(cpu.readClock(), cpu.constant(B, into), cpu.store(A, B, 0));
    }
}
