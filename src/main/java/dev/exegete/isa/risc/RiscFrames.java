package dev.exegete.isa.risc;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.Abi;
import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Primitives.Operation;
import dev.exegete.isa.Struct;
import dev.exegete.isa.risc.Assembly.Idiom;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Set-up, loop and clean-up. */
final class RiscFrames implements Frames {
    private static final int OBSERVED_BYTES = 64;

    private final Abi abi;
    private final Registers registers;
    private final Assembly assembly;
    private final String address;
    private final String spare;

    RiscFrames(Isa isa) {
        this.abi = isa.abi();
        this.registers = isa.registers();
        this.assembly = isa.assembly();
        this.address = registers.borrowed(0);
        this.spare = registers.borrowed(1);
    }

    @Override
    public List<Code> setRegisters(List<RegisterValue> values, Pool pool) {
        return setRegisters(values, (register, bytes) -> assembly.constant(register, pool.addressOf(bytes)));
    }

    /** {@code locate} puts the address of a constant in a register. */
    List<Code> setRegisters(List<RegisterValue> values, BiFunction<String, Bytes, String> locate) {
        List<Code> code = new ArrayList<>();
        for (RiscBank file : registers.files().reversed()) {
            for (RegisterValue wanted : values) {
                if (registers.file(wanted.register()).orElseThrow().equals(file)) {
                    file.parts(wanted.register())
                            .forEach(part -> code.add(set(file, part.text(), wanted.value(), locate)));
                }
            }
        }
        return code;
    }

    private Code set(RiscBank file, String name, Value value, BiFunction<String, Bytes, String> locate) {
        if (file.kind() == RiscBank.Kind.GENERAL) {
            return Code.text(assembly.constant(name, value.word(0)));
        }
        Optional<String> direct = file.setter(value);
        if (direct.isPresent()) {
            return Code.text(AssemblyText.fill(direct.get(), name, address, spare));
        }
        Struct image = abi.struct();
        if (file.bytes() < Long.BYTES) {
            image.int32(value.word(0));
        }
        IntStream.range(0, file.bytes() / Long.BYTES).forEach(word -> image.int64(value.word(word)));
        return Code.text(
                locate.apply(address, image.bytes()),
                AssemblyText.fill(file.pattern(RiscBank.Move.SET).orElseThrow(), name, address, spare));
    }

    @Override
    public List<Code> startLoop(Loop loop, long trips) {
        if (loop.counter() == null) {
            return List.of();
        }
        String counter = counter(loop);
        return List.of(Code.text(assembly.constant(counter, trips), word(Operation.LOAD, counter, counter)));
    }

    /** Counting in memory overwrites the borrowed registers and the flags, so it suits only a body that sets its own. */
    @Override
    public Code closeLoop(Loop loop, long trips, int loopBytes) {
        if (loop.counter() == null) {
            return Code.text(
                    "8:",
                    assembly.constant(address, trips),
                    word(Operation.LOAD, spare, address),
                    assembly.emit(Operation.ADD_CONSTANT, spare, -1),
                    word(Operation.STORE, spare, address),
                    assembly.emit(Operation.JUMP_IF_POSITIVE, spare, "8b-" + loopBytes));
        }
        return Code.text(assembly.closeLoop(counter(loop), loop.keepsFlags(), loopBytes));
    }

    @Override
    public Bytes pack(List<Bytes> instructions) {
        Bytes nop = assembly.paddingForLongInstructions().orElse(null);
        if (nop == null || instructions.stream().noneMatch(each -> each.size() == Long.BYTES)) {
            return Bytes.join(instructions);
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (Bytes each : instructions) {
            if (each.size() == Long.BYTES && packed.size() % Long.BYTES != 0) {
                nop.appendTo(packed);
            }
            each.appendTo(packed);
        }
        if (packed.size() % Long.BYTES != 0) {
            nop.appendTo(packed);
        }
        return Bytes.of(packed.toByteArray());
    }

    private String counter(Loop loop) {
        return registers.text(requireNonNull(loop.counter()));
    }

    private String word(Operation operation, String register, String base) {
        return assembly.emit(operation, register, base, abi.model().lowOffset());
    }

    @Override
    public List<Code> storeRegisters(List<Register> observed, long start) {
        List<Code> code = new ArrayList<>();
        for (Register register : observed) {
            RiscBank file = registers.file(register).orElseThrow();
            int narrow = abi.model().isBigEndian() ? Math.max(0, Long.BYTES - file.bytes()) : 0;
            String save = file.pattern(RiscBank.Move.SAVE).orElseThrow();
            code.add(Code.text(
                    assembly.constant(address, start + (long) OBSERVED_BYTES * code.size() + narrow),
                    AssemblyText.fill(save, registers.text(register), address, spare)));
        }
        return code;
    }

    @Override
    public Code finish(long status, Pool pool) {
        return Code.text(
                assembly.emit(Idiom.TAKE_STATUS, spare, address),
                assembly.constant(address, status),
                word(Operation.STORE, spare, address));
    }

    @Override
    public List<String> exceptions(long status) {
        return assembly.exceptions().entrySet().stream()
                .filter(bit -> (status >> bit.getKey() & 1) != 0)
                .map(Map.Entry::getValue)
                .sorted()
                .toList();
    }

    @Override
    public boolean hasOneCycleReference() {
        return assembly.addsInOneCycle();
    }

    /** Adds the clock reading, which no core can know beforehand. */
    @Override
    public Snippet referenceChain() {
        List<Integer> temporaries = registers.jobs().temporaries();
        String add = assembly.emit(
                Operation.ADD,
                registers.general(temporaries.getLast()).text(),
                registers.general(temporaries.getFirst()).text());
        return Snippet.of("reference chain", Setup.of(List.of()), List.of(Code.text(add)), 1, registers.loop());
    }

    @Override
    public Optional<Snippet> slowChain() {
        return Optional.empty();
    }

    @Override
    public List<Snippet> fillers() {
        return List.of(Snippet.of("filler", Setup.of(List.of()), List.of(RiscHelpers.NOP), 1, registers.loop()));
    }
}
