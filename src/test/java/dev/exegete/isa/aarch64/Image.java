package dev.exegete.isa.aarch64;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.isa.TraceCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.ObjectCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The memory of a process, which runs under qemu-user up to its first trap. That has no ptrace, so all is written beforehand. */
final class Image {
    static final long PROGRAM = 0x402000;
    static final long CELLS = 0x404000;
    static final int CELL_BYTES = 0x2000;
    static final long NEAR = 0x410000;
    static final long DATA = 0x500000;
    static final long FREE = DATA + TraceCode.DATA_BYTES;

    private static final long BASE = 0x400000;
    private static final long START = BASE + 0x1000;
    private static final int BYTES = (int) (FREE - BASE) + (1 << 20);
    private static final int REGISTER_BYTES = 34 * Long.BYTES;

    /** Sets a handler for SIGTRAP, which writes the registers and then all memory. The code for the first registers follows. */
    private static final String PROLOGUE = """
            b 2f
            1: add x1, x2, #184; mov x0, #1; mov x2, #%d; mov x8, #64; svc #0
            mov x0, #1; mov x1, #%d; mov x2, #%d; svc #0
            mov x0, #0; mov x8, #94; svc #0
            2: mov x0, #%d; mov sp, x0; adr x0, 1b; mov x1, #4; stp x0, x1, [sp]
            mov x0, #5; mov x1, sp; mov x2, #0; mov x3, #8; mov x8, #134; svc #0
            """.formatted(REGISTER_BYTES, BASE, BYTES, DATA - 0x10000);

    private final Llvm llvm;
    private final ByteBuffer memory = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);

    /** X0 to X30, the stack pointer, the program counter and the flags. */
    final long[] registers = new long[REGISTER_BYTES / Long.BYTES];

    final Bytes program;

    Image(Llvm llvm, String text) {
        this.llvm = llvm;
        memory.put(Bytes.ofHex("7f454c46020101000000000000000000").toArray());
        memory.putShort((short) 2)
                .putShort((short) 183)
                .putInt(1)
                .putLong(START)
                .putLong(64)
                .putLong(0)
                .putInt(0);
        memory.putShort((short) 64).putShort((short) 56).putShort((short) 1).position(64);
        memory.putInt(1)
                .putInt(7)
                .putLong(0)
                .putLong(BASE)
                .putLong(BASE)
                .putLong(BYTES)
                .putLong(BYTES)
                .putLong(4096);
        program = assemble(text);
        write(PROGRAM, program);
        Arrays.setAll(registers, number -> 100 + number);
    }

    private Bytes assemble(String text) {
        ObjectCode code = llvm.assemble(text, 0, null);
        assertThat(code.relocations()).isEmpty();
        return code.text();
    }

    void write(long address, Bytes bytes) {
        memory.put((int) (address - BASE), bytes.toArray());
    }

    void write(long address, long... words) {
        memory.position((int) (address - BASE)).asLongBuffer().put(words);
    }

    long word(long address) {
        return memory.getLong((int) (address - BASE));
    }

    Bytes read(long address, int bytes) {
        return Bytes.of(Arrays.copyOfRange(memory.array(), (int) (address - BASE), (int) (address - BASE) + bytes));
    }

    /** With vectors of 32 bytes. */
    void run(long entry, long threadPointer, Path folder) throws Exception {
        Bytes prologue = assemble(PROLOGUE);
        var rest = new A64Emitter(START + prologue.size()).set(0, threadPointer).write(A64Emitter.THREAD_POINTER, 0);
        IntStream.range(0, A64Emitter.SP).forEach(number -> rest.set(number, registers[number]));
        write(START, Bytes.join(List.of(prologue, rest.jump(entry).bytes())));
        Path file = Files.write(folder.resolve("image"), memory.array());
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
        Path out = folder.resolve("out");
        Fixtures.need("qemu-aarch64");
        Processes.Done done = Processes.finish(Processes.start(
                new ProcessBuilder("qemu-aarch64", "-cpu", "max,pauth-impdef=on,sve-max-vq=2", file.toString())
                        .redirectOutput(out.toFile())));
        assertThat(done.code()).as(done.err()).isZero();
        ByteBuffer written = ByteBuffer.wrap(Files.readAllBytes(out)).order(ByteOrder.LITTLE_ENDIAN);
        written.asLongBuffer().get(registers);
        memory.put(0, written, REGISTER_BYTES, BYTES);
    }
}
