package dev.exegete.isa.risc;

import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.LoopCode;
import dev.exegete.isa.Primitives;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The code that begins a pass of a loop. See {@link LoopCode#begin}. */
final class PassStart {
    /** Among a pass's cells: where it goes on when its loop has ended. */
    static final int WAY_BACK = 4 * Long.BYTES;

    private static final int TOUCHED = Long.BYTES;
    private static final int RANDOM = 3 * Long.BYTES;

    /** From here on in the page of the cells, a word for each register that is worked out before any is set. */
    private static final int STAGED = 1024;

    private static final int LINE = 64;

    private final LoopText text;
    private final LoopCode.Pass pass;
    private final String window;
    private final String value;
    private final String other;
    private final List<String> lines = new ArrayList<>();

    private PassStart(LoopText text, LoopCode.Pass pass) {
        this.text = text;
        this.pass = pass;
        this.window = text.temporaries().get(0);
        this.value = text.temporaries().get(1);
        this.other = text.temporaries().get(2);
    }

    static Bytes of(LoopText text, LoopCode.Pass pass) {
        return new PassStart(text, pass).code();
    }

    private void add(String... more) {
        lines.addAll(List.of(more));
    }

    private Bytes code() {
        add(
                text.emit(LoopAssembly.Idiom.WAIT),
                text.constant(text.name(text.base()), pass.cells()),
                text.emit(LoopAssembly.Idiom.ADDRESS_OF, value, "9f"),
                text.store(value, pass.cells() + WAY_BACK));
        chooseWindow();
        List<LoopCode.Start> registers = new ArrayList<>();
        for (LoopCode.Start start : pass.starts()) {
            if (start.bytes() > 0) {
                workOut(start);
                add(
                        text.constant(other, start.where()),
                        AssemblyText.fill(text.plain(start.bytes()).store(), value, other, 0));
            } else if (start.where()
                    >= text.isa().registers().general().members().size()) {
                workOut(start);
                add(text.isa().assembly().emit(Assembly.Idiom.MOVE, text.name(start.where()), value));
            } else {
                registers.add(start);
                if (start.step() != 0) {
                    workOut(start);
                    add(text.store(value, staged(start)));
                }
            }
        }
        add(text.emit(Primitives.Operation.ADD_CONSTANT, window, pass.advance()), text.store(window, pass.cells()));
        for (LoopCode.Start start : registers) {
            String name = text.name(start.where());
            add(start.step() == 0 ? text.constant(name, start.value()) : text.load(name, staged(start)));
        }
        add(text.emit(LoopAssembly.Idiom.WAIT), text.emit(LoopAssembly.Idiom.OPEN_JUMP), "9:");
        return text.assembled(lines.toArray(String[]::new));
    }

    private long staged(LoopCode.Start start) {
        return pass.cells() + STAGED + Long.BYTES * start.where();
    }

    private void workOut(LoopCode.Start start) {
        add(text.constant(value, start.value()));
        if (start.step() != 0) {
            add(
                    text.constant(other, start.step()),
                    text.emit(LoopAssembly.Idiom.MULTIPLY, other, window),
                    text.emit(Primitives.Operation.ADD, value, other));
        }
    }

    private void chooseWindow() {
        if (pass.scattered()) {
            add(
                    text.load(window, pass.cells() + RANDOM),
                    text.constant(value, 1_664_525),
                    text.emit(LoopAssembly.Idiom.MULTIPLY, window, value),
                    text.constant(value, 1_013_904_223),
                    text.emit(Primitives.Operation.ADD, window, value),
                    text.store(window, pass.cells() + RANDOM),
                    text.emit(LoopAssembly.Idiom.HIGH_BITS, window, pass.windows() - 1));
        } else if (pass.windows() > pass.advance()) {
            touch();
            add(
                    text.load(window, pass.cells()),
                    text.constant(value, pass.windows() - pass.advance() + 1),
                    text.emit(Primitives.Operation.SUBTRACT, value, window),
                    text.emit(Primitives.Operation.JUMP_IF_POSITIVE, value, "3f"),
                    text.constant(window, 0),
                    "3:");
        } else {
            add(text.load(window, pass.cells()));
        }
    }

    /** The first pass writes to every line of the ranges, so that no later one takes a page fault. */
    private void touch() {
        add(
                text.load(value, pass.cells() + TOUCHED),
                text.emit(Primitives.Operation.JUMP_IF_POSITIVE, value, "2f"),
                text.constant(value, 1),
                text.store(value, pass.cells() + TOUCHED));
        for (Map.Entry<Long, Long> range : pass.touched()) {
            add(
                    text.constant(other, range.getKey()),
                    text.constant(window, range.getValue()),
                    "1:",
                    text.emit(Primitives.Operation.LOAD, value, other, 0),
                    text.emit(Primitives.Operation.STORE, value, other, 0),
                    text.emit(Primitives.Operation.ADD_CONSTANT, other, LINE),
                    text.emit(Primitives.Operation.ADD_CONSTANT, window, -LINE),
                    text.emit(Primitives.Operation.JUMP_IF_POSITIVE, window, "1b"));
        }
        add("2:");
    }
}
