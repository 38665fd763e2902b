package dev.exegete.harness;

import static dev.exegete.isa.Primitives.Temp.A;
import static dev.exegete.isa.Primitives.Temp.B;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Assembler;
import dev.exegete.code.Code;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.Scratch;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.Abi;
import dev.exegete.isa.Linkage;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import java.io.ByteArrayOutputStream;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.LongStream;

/**
 * A snippet as a function that takes nothing and needs no harness: set-up, copies end to end, and a return. One that uses
 * memory maps it at the addresses that it was timed with, and returns at once if they are taken.
 */
public final class PlainFunction {
    private static final int ALIGNMENT = 16;
    private static final int READ_AND_WRITE = 3;

    /** Private, anonymous and fixed without replacing. MIPS has another bit for anonymous, which the others ignore. */
    private static final int NEW_AT_THIS_ADDRESS = 0x10_0822;

    private final Target target;
    private final Primitives cpu;
    private final Linkage linkage;
    private final ByteArrayOutputStream frame = new ByteArrayOutputStream();
    private final Map<Bytes, Integer> offsets = new HashMap<>();
    private final Bytes start;
    private final Bytes body;
    private final Bytes end;

    /** {@code accessesMemory} is for code that reaches the scratch memory through no register. */
    public PlainFunction(
            Target target, Assembler assembler, Program program, Program.Pair pair, boolean accessesMemory) {
        this.target = target;
        this.cpu = target.primitives();
        this.linkage = target.linkage();
        Snippet snippet = pair.snippet();
        List<AddressSpace.Mapping> memory = program.space()
                .map(AddressSpace::mappings)
                .orElseGet(() -> accessesMemory || usesScratch(snippet.setup())
                        ? List.of(new AddressSpace.Mapping(
                                new AddressSpace.Storage("scratch", Scratch.SIZE, Bytes.ofHex("00")), Scratch.ADDRESS))
                        : List.of());
        List<Code> registers = linkage.begin(snippet.setup().registers(), snippet.loop(), this::offset);
        List<String> maps = memory.stream().map(this::map).toList();
        List<Code> after = new ArrayList<>(List.of(linkage.end(snippet.setup().registers(), snippet.loop())));
        memory.forEach(each -> after.add(Code.text(
                call(Abi.Syscall.MUNMAP, each.address(), each.storage().extent(), 0, 0, 0, 0))));
        String leave = linkage.leave(frame.size());
        after.add(Code.text(leave));

        List<Code> before = new ArrayList<>(List.of(Code.text(linkage.enter(frame.size()), fillFrame())));
        maps.forEach(map -> before.add(Code.text(map, cpu.jumpIfPositive(A, "8f"), leave, "8:")));
        memory.stream()
                .map(PlainFunction::content)
                .filter(fill -> !fill.value().isZero())
                .forEach(fill -> before.add(Code.text(FillLoop.of(target, fill))));
        snippet.setup().memory().forEach(fill -> before.add(Code.text(FillLoop.of(target, fill))));
        before.addAll(registers);
        this.start = linkage.padded(bytes(assembler, before));
        this.body = pair.longer().parts().body();
        this.end = bytes(assembler, after);
    }

    /** The function with the snippet's body in it so many times. */
    public Bytes code(int repeats) {
        return Bytes.join(List.of(start, Bytes.join(Collections.nCopies(repeats, body)), end));
    }

    private static boolean usesScratch(Setup setup) {
        return !setup.memory().isEmpty()
                || setup.registers().stream()
                        .mapToLong(each -> each.value().word(0))
                        .anyMatch(value -> value >= Scratch.ADDRESS && value < Scratch.ADDRESS + Scratch.SIZE);
    }

    /** Eight repeats of any pattern are a whole number of words. */
    private static MemoryFill content(AddressSpace.Mapping mapping) {
        AddressSpace.Storage storage = mapping.storage();
        int size = storage.pattern().size();
        int words =
                Math.min(size % Long.BYTES == 0 ? size / Long.BYTES : size, Math.ceilDiv(storage.size(), Long.BYTES));
        return new MemoryFill(mapping.address(), storage.size(), Value.of(storage.tiled(words * Long.BYTES)));
    }

    private int offset(Bytes constant) {
        return offsets.computeIfAbsent(constant, _ -> {
            int at = frame.size();
            constant.appendTo(frame);
            frame.writeBytes(new byte[Math.floorMod(-frame.size(), ALIGNMENT)]);
            return at;
        });
    }

    private String map(AddressSpace.Mapping mapping) {
        int size = mapping.storage().extent();
        return call(Abi.Syscall.MMAP, mapping.address(), size, READ_AND_WRITE, NEW_AT_THIS_ADDRESS, -1, 0);
    }

    private String call(Abi.Syscall call, long... arguments) {
        var block = target.abi().struct().int64(target.abi().number(call));
        LongStream.of(arguments).forEach(block::int64);
        return linkage.frameAddress(B, offset(block.bytes())) + "\n" + linkage.systemCall();
    }

    private String fillFrame() {
        LongBuffer words = target.abi().model().wrap(frame.toByteArray()).asLongBuffer();
        StringJoiner lines = new StringJoiner("\n").add(words.hasRemaining() ? linkage.frameAddress(B, 0) : "");
        while (words.hasRemaining()) {
            lines.add(Interpreter.storeWord(cpu, target.abi().model(), words.get()))
                    .add(cpu.add(B, Long.BYTES));
        }
        return lines.toString();
    }

    private static Bytes bytes(Assembler assembler, List<Code> pieces) {
        return Bytes.join(
                assembler.assemble(pieces).stream().map(Encoding.Encoded::bytes).toList());
    }
}
