package dev.exegete.harness;

import static dev.exegete.isa.Primitives.Temp.A;
import static dev.exegete.isa.Primitives.Temp.B;
import static dev.exegete.isa.Primitives.Temp.C;

import dev.exegete.code.Code;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The fixed part of every program, written in the target's primitives.
 *
 * <p>All of its state is in memory and it has no stack, so a kernel may wreck any register. A command is eight words,
 * the first being the address of its handler. A request is its length in bytes, one unused command's worth of padding,
 * and commands. A reply is the header described at {@link Reply}, and a word for each result.
 */
final class Interpreter {
    static final int COMMAND_BYTES = 64;

    private static final int SIGNALS = 32;

    /** A word of a siginfo that no signal uses. */
    private static final int SPARE = 64;

    /** Places in the interpreter. The code starts with a table of their offsets, and one of usual signal numbers. */
    enum Entry {
        START,
        /** Arguments: number and six arguments. Gives the result. */
        SYSTEM_CALL,
        /** Arguments: kernel and trips. Gives the ticks. */
        RUN,
        /** Arguments: count and the command before the target. Counts down, and jumps while the count is positive. */
        REPEAT,
        /** Argument: an address. Gives the word there. */
        PEEK,
        /** Takes back the last result. */
        DROP,
        /** Sends the reply. */
        END,
        /** Where a kernel comes back to. */
        RESUME,
        /** The handler of every signal. Sends what there is of the reply. */
        SIGNAL
    }

    private final Primitives cpu;
    private final Abi abi;
    private final Layout layout;
    private final List<String> lines = new ArrayList<>();

    private Interpreter(Target target, Layout layout) {
        this.cpu = target.primitives();
        this.abi = target.abi();
        this.layout = layout;
    }

    static Code code(Target target, Layout layout) {
        Interpreter writer = new Interpreter(target, layout);
        for (Entry entry : Entry.values()) {
            writer.emit(".8byte " + entry + "-9998b");
        }
        writer.emit(IntStream.range(0, SIGNALS)
                .mapToObj(number -> Integer.toString(writer.usual(number)))
                .collect(Collectors.joining(", ", ".8byte ", "")));
        writer.receive();
        writer.commands();
        writer.send();
        return new Code.Text(String.join("\n", writer.lines));
    }

    /** The address of each entry, given the assembled code. */
    static Map<Entry, Long> entries(Bytes code, Layout layout, DataModel model) {
        ByteBuffer table = model.wrap(code.toArray());
        Map<Entry, Long> entries = new EnumMap<>(Entry.class);
        for (Entry entry : Entry.values()) {
            entries.put(entry, layout.text() + table.getLong());
        }
        return entries;
    }

    private int usual(int signal) {
        return abi.signals().renumbered().entrySet().stream()
                .filter(each -> each.getValue() == signal)
                .mapToInt(Map.Entry::getKey)
                .findFirst()
                .orElse(signal);
    }

    /** On a 32-bit target, the offset at which loads and stores reach the high half of a word. */
    static int highHalf(DataModel model) {
        return model.isBigEndian() ? -Integer.BYTES : Integer.BYTES;
    }

    /** Stores a whole 64-bit constant at B. Uses A. */
    static String storeWord(Primitives cpu, DataModel model, long word) {
        return model.isWide()
                ? cpu.constant(A, word) + "\n" + cpu.store(A, B, 0)
                : String.join(
                        "\n",
                        cpu.constant(A, word),
                        cpu.store(A, B, 0),
                        cpu.constant(A, word >> Integer.SIZE),
                        cpu.store(A, B, highHalf(model)));
    }

    private void receive() {
        emit(Entry.START + ":", cpu.constant(A, Long.BYTES));
        transfer("length", Abi.Syscall.READ, 0, layout.request());
        get(A, layout.request());
        transfer("script", Abi.Syscall.READ, 0, layout.request() + Long.BYTES);
        set(layout.command(), layout.request());
        set(layout.cursor(), layout.reply() + Reply.HEADER_BYTES);
        set(layout.reply() + Reply.SIGNAL, 0);
        emit(cpu.jump("next"));
    }

    private void commands() {
        emit(Entry.SYSTEM_CALL + ":", cpu.add(B, 8), cpu.systemCall(), cpu.jump("give"));

        emit(Entry.RUN + ":", cpu.load(A, B, 16));
        put(A, layout.trips());
        emit(cpu.load(A, B, 8), cpu.jumpTo(A));

        emit(Entry.REPEAT + ":", cpu.load(A, B, 8), cpu.add(A, -1), cpu.store(A, B, 8));
        emit(cpu.jumpIfPositive(A, "again"), cpu.jump("next"), "again:", cpu.load(A, B, 16));
        put(A, layout.command());
        emit(cpu.jump("next"));

        emit(Entry.DROP + ":");
        get(B, layout.cursor());
        emit(cpu.add(B, -Long.BYTES));
        put(B, layout.cursor());
        emit(cpu.jump("next"));

        emit(Entry.PEEK + ":", cpu.load(A, B, 8));
        if (abi.model().isWide()) {
            emit(cpu.load(A, A, 0), cpu.jump("give"));
        } else {
            emit(cpu.load(C, A, highHalf(abi.model())), cpu.load(A, A, 0), cpu.jump("give_halves"));
        }

        emit(Entry.RESUME + ":");
        get(A, layout.stopped());
        get(B, layout.started());
        emit(cpu.subtract(A, B), "give:");
        if (abi.model().isWide()) {
            get(B, layout.cursor());
        } else {
            // The high half is the sign of A.
            emit(cpu.constant(C, 0), cpu.constant(B, 0), cpu.subtract(B, A), cpu.jumpIfPositive(B, "negative"));
            emit(cpu.jump("give_halves"), "negative:", cpu.constant(C, -1), "give_halves:");
            get(B, layout.cursor());
            emit(cpu.store(C, B, highHalf(abi.model())));
        }
        emit(cpu.store(A, B, 0), cpu.add(B, 8));
        put(B, layout.cursor());

        emit("next:");
        get(B, layout.command());
        emit(cpu.add(B, COMMAND_BYTES));
        put(B, layout.command());
        emit(cpu.load(A, B, 0), cpu.jumpTo(A));
    }

    private void send() {
        // The handler never returns. It runs with the signal unblocked, and the kernel has reset the vector unit.
        emit(
                Entry.SIGNAL + ":",
                cpu.signalArguments(),
                cpu.load(C, C, abi.signals().pcOffset()),
                cpu.store(A, B, SPARE));
        emit(cpu.constant(A, layout.reply()), cpu.store(C, A, Reply.PC));
        // The fields of a siginfo are not 64-bit words. The code is an int, so it goes to the start of its word.
        int low = abi.model().lowOffset();
        emit(cpu.load(C, B, (abi.model().isWide() ? 16 : 12) - low), cpu.store(C, A, Reply.ADDRESS));
        emit(cpu.load(C, B, 8 - low), cpu.store(C, A, Reply.CODE - low));
        emit(cpu.load(C, B, SPARE), cpu.add(C, C), cpu.add(C, C), cpu.add(C, C));
        emit(cpu.constant(B, layout.text() + (long) Entry.values().length * Long.BYTES), cpu.add(B, C));
        emit(cpu.load(C, B, 0), cpu.store(C, A, Reply.SIGNAL));

        emit(Entry.END + ":", cpu.constant(B, layout.reply()), storeWord(cpu, abi.model(), Reply.MAGIC));
        get(A, layout.cursor());
        emit(cpu.constant(B, layout.reply()), cpu.subtract(A, B), cpu.store(A, B, Reply.LENGTH));
        transfer("reply", Abi.Syscall.WRITE, 1, layout.reply());
        emit(cpu.jump(Entry.START.name()));

        emit("leave:");
        set(layout.call(), abi.number(Abi.Syscall.EXIT_GROUP));
        set(layout.call() + 8, 0);
        emit(cpu.constant(B, layout.call()), cpu.systemCall());
    }

    /** Reads or writes the number of bytes in A, in as many calls as it takes. Exits when the other end is gone. */
    private void transfer(String label, Abi.Syscall call, int file, long buffer) {
        put(A, layout.call() + 24);
        set(layout.call(), abi.number(call));
        set(layout.call() + 8, file);
        set(layout.call() + 16, buffer);
        emit(label + "_call:", cpu.constant(B, layout.call()), cpu.systemCall());
        emit(cpu.jumpIfPositive(A, label + "_moved"), cpu.jump("leave"), label + "_moved:");
        emit(cpu.constant(B, layout.call()), cpu.load(C, B, 16), cpu.add(C, A), cpu.store(C, B, 16));
        emit(cpu.load(C, B, 24), cpu.subtract(C, A), cpu.store(C, B, 24), cpu.jumpIfPositive(C, label + "_call"));
    }

    private void get(Primitives.Temp to, long address) {
        emit(cpu.constant(to, address), cpu.load(to, to, 0));
    }

    /** Uses C. */
    private void put(Primitives.Temp from, long address) {
        emit(cpu.constant(C, address), cpu.store(from, C, 0));
    }

    /** Uses A and C. */
    private void set(long address, long value) {
        emit(cpu.constant(A, value));
        put(A, address);
    }

    private void emit(String... assembly) {
        lines.addAll(List.of(assembly));
    }
}
