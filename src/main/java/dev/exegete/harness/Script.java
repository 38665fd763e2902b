package dev.exegete.harness;

import dev.exegete.isa.Abi;
import dev.exegete.isa.Struct;
import dev.exegete.llvm.Bytes;
import java.util.Arrays;

/** A request to a running program, built command by command. */
public final class Script {
    private static final int COMMAND_WORDS = Interpreter.COMMAND_BYTES / Long.BYTES;

    private final Program program;
    private long[] words = new long[64 * COMMAND_WORDS];
    private int size = COMMAND_WORDS;
    private int results;

    public Script(Program program) {
        this.program = program;
    }

    /** How many result words the commands so far will give. */
    public int results() {
        return results;
    }

    /** Whether the script should be sent before more than a few kilobytes are added. */
    public boolean isFull() {
        return Math.max(size, results) * Long.BYTES > Layout.MESSAGE_BYTES / 2;
    }

    /** Adds a system call and gives the index of its result. */
    public int systemCall(Abi.Syscall call, long... arguments) {
        int at = command(Interpreter.Entry.SYSTEM_CALL);
        words[at + 1] = program.abi().number(call);
        System.arraycopy(arguments, 0, words, at + 2, arguments.length);
        return results++;
    }

    /** Runs a kernel. The result is the ticks that it took. */
    public void run(Program.Kernel kernel, long trips) {
        int at = command(Interpreter.Entry.RUN);
        words[at + 1] = kernel.entry();
        words[at + 2] = trips;
        results++;
    }

    /** Runs a kernel for its effect on the core, with no result. */
    public void warm(Program.Kernel kernel, long trips) {
        run(kernel, trips);
        command(Interpreter.Entry.DROP);
        results--;
    }

    /** Runs the commands that {@code body} adds so many times. They may not repeat or add data themselves. */
    public void repeat(int times, Runnable body) {
        int first = size;
        int before = results;
        body.run();
        jump(times, first);
        results = before + times * (results - before);
    }

    /** Reads the floating-point status that the last kernel left. */
    public void status() {
        peek(program.layout().status());
    }

    /** Reads the eight words of each register that the last kernel observed. */
    public void observed(int registers) {
        for (int offset = 0; offset < registers * Layout.OBSERVED_BYTES; offset += Long.BYTES) {
            peek(program.layout().observed() + offset);
        }
    }

    /** Places bytes in the script, such as those of a {@link #struct}, and gives the address that they will have. */
    public long data(Bytes bytes) {
        long[] padded = new long[Math.ceilDiv(bytes.size(), Long.BYTES)];
        program.abi()
                .model()
                .wrap(Arrays.copyOf(bytes.toArray(), padded.length * Long.BYTES))
                .asLongBuffer()
                .get(padded);
        return data(padded);
    }

    public Struct struct() {
        return program.abi().struct();
    }

    /** Places 64-bit words in the script and gives the address that they will have. */
    public long data(long... data) {
        int padded = Math.ceilDiv(data.length, COMMAND_WORDS) * COMMAND_WORDS;
        jump(2, size + COMMAND_WORDS + padded);
        int at = reserve(padded);
        System.arraycopy(data, 0, words, at, data.length);
        return address(at);
    }

    /** Ends the script and gives the bytes to send. */
    public byte[] finish() {
        command(Interpreter.Entry.END);
        words[0] = (size - 1L) * Long.BYTES;
        byte[] bytes = new byte[size * Long.BYTES];
        program.abi().model().wrap(bytes).asLongBuffer().put(words, 0, size);
        return bytes;
    }

    /** Reads the 64-bit word at an address. */
    public void peek(long address) {
        int at = command(Interpreter.Entry.PEEK);
        words[at + 1] = address;
        results++;
    }

    private void jump(int count, int target) {
        int at = command(Interpreter.Entry.REPEAT);
        words[at + 1] = count;
        words[at + 2] = address(target - COMMAND_WORDS);
    }

    private long address(int word) {
        return program.layout().request() + (long) word * Long.BYTES;
    }

    private int command(Interpreter.Entry handler) {
        int at = reserve(COMMAND_WORDS);
        words[at] = program.address(handler);
        return at;
    }

    private int reserve(int count) {
        if (size + count > words.length) {
            words = Arrays.copyOf(words, 2 * (size + count));
        }
        size += count;
        return size - count;
    }
}
