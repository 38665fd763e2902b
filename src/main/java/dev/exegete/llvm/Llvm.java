package dev.exegete.llvm;

import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.scheduling.SchedClass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** LLVM's MC layer for one subtarget. Each method is one round trip to the bridge, so they take lists. Thread-safe. */
public final class Llvm implements AutoCloseable {
    private static final int MAX_OBJECT_BYTES = 16 << 20;

    /** Several times what the most lines that a snippet may expand to take, and what compiler output of any length does. */
    private static final long WORK_MILLIS = 800;

    private static final int CHARACTERS_PER_MILLI = 1000;

    private static final int POINTER_CLASS = -2;
    private static final Pattern BLANKS = Pattern.compile("\\s+");

    private final Bridge bridge;
    private final Host host;
    private final String cpu;
    private final boolean hostCpu;
    private final boolean unrecognised;
    private final Tables tables;
    private final Map<Subtarget, Optional<Llvm>> others = new ConcurrentHashMap<>();

    private Llvm(Bridge bridge, Subtarget wanted, boolean runsHere) {
        this.bridge = bridge;
        try {
            host = Host.read(bridge.call(Bridge.Call.HOST, new Wire.Out()));
        } catch (LlvmException e) {
            throw new EnvironmentException("the LLVM bridge does not run: " + e.reason(), e);
        }
        String triple = Objects.requireNonNullElse(wanted.triple(), host.triple());
        hostCpu = "native".equals(wanted.cpu()) || (wanted.cpu() == null && isHostArchitecture(triple));
        cpu = hostCpu ? host.cpu() : Objects.requireNonNullElse(wanted.cpu(), "");
        unrecognised = hostCpu && cpu.equals(Host.UNRECOGNISED);
        List<String> features = new ArrayList<>(
                hostCpu || (runsHere && wanted.triple() == null) ? List.of(host.features()) : List.of());
        features.addAll(wanted.attributes());
        tables = readTables(new Wire.Out().text(triple).text(cpu).text(String.join(",", features)));
        wanted.attributes().forEach(this::checkAttribute);
    }

    /** Starts the bridge program and checks that it reads LLVM's tables correctly. */
    public static Llvm open(Path bridgeProgram, Subtarget wanted) {
        return open(bridgeProgram, wanted, false);
    }

    /** With {@code runsHere} and no triple, the features are this machine's, whichever CPU's model is asked for. */
    public static Llvm open(Path bridgeProgram, Subtarget wanted, boolean runsHere) {
        Bridge bridge = new Bridge(bridgeProgram);
        try {
            return new Llvm(bridge, wanted, runsHere);
        } catch (RuntimeException e) {
            bridge.close();
            throw e;
        }
    }

    private boolean isHostArchitecture(String triple) {
        return (triple + "-")
                .startsWith(host.triple().substring(0, host.triple().indexOf('-') + 1));
    }

    private Tables readTables(Wire.Out request) {
        try {
            Wire.In in = bridge.call(Bridge.Call.OPEN, request);
            if (in.flag()) {
                return new Tables(in);
            }
        } catch (LlvmException e) {
            if (!e.reason().startsWith("LLVM crashed")) {
                throw new BadInputException(e.reason(), e);
            }
        }
        throw new EnvironmentException("the bridge misreads LLVM's scheduling tables: it was compiled with other"
                + " headers or another NDEBUG setting than the library; check LLVM_CONFIG and CXXFLAGS");
    }

    private void checkAttribute(String attribute) {
        if (!attribute.startsWith("+") && !attribute.startsWith("-")) {
            throw new BadInputException("feature '" + attribute + "' needs a sign, as in +" + attribute);
        }
        String name = attribute.substring(1);
        if (!tables.knownFeatures().contains(name)) {
            throw new BadInputException("unknown feature '" + name + "' for " + tables.triple()
                    + Causes.nearest(name, tables.knownFeatures()));
        }
    }

    /** The same LLVM for another machine, which is closed with this one. Empty if it has no model of that. */
    Optional<Llvm> modelling(Subtarget other) {
        Optional<Llvm> found = cpu().equals(other.cpu())
                ? Optional.of(this)
                : others.computeIfAbsent(other, _ -> {
                    try {
                        return Optional.of(open(bridge.program(), other));
                    } catch (BadInputException unknown) {
                        return Optional.empty();
                    }
                });
        return found.filter(known -> known.modelWidth().isPresent());
    }

    public Host host() {
        return host;
    }

    /** What the user should know of how the CPU's model was chosen. */
    public List<String> warnings() {
        return hostCpu ? host.warning().stream().toList() : List.of();
    }

    /** Whether this machine can run the subtarget's instruction set without an emulator. */
    public boolean isNative() {
        return isHostArchitecture(tables.architecture());
    }

    /** LLVM's name for the CPU whose model is in use. */
    public String cpu() {
        return cpu.isEmpty() ? "generic" : cpu;
    }

    /** The CPUs that LLVM knows for the triple. */
    public List<String> cpuNames() {
        Wire.In in = bridge.call(Bridge.Call.CPUS, new Wire.Out());
        return in.list(in::text);
    }

    public Tables tables() {
        return tables;
    }

    public List<Opcode> describe(List<Integer> ids) {
        Wire.Out request = new Wire.Out().number(ids.size());
        for (int id : ids) {
            request.number(Objects.checkIndex(id, tables.opcodeNames().size()));
        }
        Wire.In in = bridge.call(Bridge.Call.DESCRIBE, request);
        return ids.stream().map(id -> readOpcode(id, in)).toList();
    }

    private Opcode readOpcode(int id, Wire.In in) {
        long bits = in.number();
        Set<Opcode.Trait> traits = EnumSet.noneOf(Opcode.Trait.class);
        for (Opcode.Trait trait : Opcode.Trait.values()) {
            if ((bits & 1) != 0) {
                traits.add(trait);
            }
            bits >>= 1;
        }
        Supplier<Register> register = () -> tables.registerAt(in.integer());
        return new Opcode(
                id,
                tables.opcodeNames().get(id),
                Collections.unmodifiableSet(traits),
                in.number(),
                in.integer(),
                in.list(() -> operandType(in.integer(), in.integer())),
                in.list(register),
                in.list(register));
    }

    private Opcode.OperandType operandType(int registerClass, int tiedTo) {
        if (tiedTo >= 0) {
            return new Opcode.OperandType.Tied(tiedTo);
        }
        return registerClass < 0
                ? new Opcode.OperandType.Unclassed(registerClass == POINTER_CLASS)
                : new Opcode.OperandType.InClass(tables.classAt(registerClass));
    }

    /** The fixed start of each opcode's text in one dialect, by opcode number. A whole mnemonic ends in a blank. */
    public List<String> mnemonics(int dialect) {
        Wire.In in = bridge.call(Bridge.Call.MNEMONICS, new Wire.Out().number(dialect));
        return in.repeat(tables.opcodeNames().size(), in::text);
    }

    public List<Encoding> encode(List<Inst> insts) {
        return each(
                Bridge.Call.ENCODE,
                insts,
                in -> {
                    Bytes bytes = in.bytes();
                    String text = tidy(in.text());
                    return bytes.size() > 0 ? new Encoding.Encoded(bytes, text) : new Encoding.Refused(text);
                },
                Encoding.Refused::new);
    }

    /** The model's class for each instruction, where it has one. */
    public List<Optional<SchedClass>> schedule(List<Inst> insts) {
        return unrecognised
                ? Collections.nCopies(insts.size(), Optional.empty())
                : scheduling().classes(insts);
    }

    /** The issue width in the CPU's scheduling model; empty if LLVM has no model of it, or does not recognise it. */
    public OptionalInt modelWidth() {
        return unrecognised ? OptionalInt.empty() : tables.issueWidth();
    }

    public Scheduling scheduling() {
        return new Scheduling(this, bridge);
    }

    /** Asks about many instructions at once. If LLVM dies, halves the list until the culprit stands alone. */
    <T> List<T> each(Bridge.Call call, List<Inst> insts, Function<Wire.In, T> read, Function<String, T> died) {
        if (insts.isEmpty()) {
            return List.of();
        }
        try {
            Wire.In in = bridge.call(call, new Wire.Out().insts(insts));
            return in.repeat(insts.size(), () -> read.apply(in));
        } catch (LlvmException e) {
            if (insts.size() == 1) {
                return List.of(died.apply(e.reason()));
            }
            int half = insts.size() / 2;
            List<T> answers = new ArrayList<>(each(call, insts.subList(0, half), read, died));
            answers.addAll(each(call, insts.subList(half, insts.size()), read, died));
            return answers;
        }
    }

    /** Decodes up to the end, or up to the first bytes that are not an instruction. */
    public List<Decoded> decode(Bytes code) {
        Wire.In in = bridge.call(Bridge.Call.DECODE, new Wire.Out().bytes(code.toArray()));
        List<Decoded> decoded = new ArrayList<>();
        for (int size = in.integer(); size > 0; size = in.integer()) {
            decoded.add(readDecoded(size, in));
        }
        return decoded;
    }

    /** Encodes each instruction and decodes it again. Empty where this CPU reads the bytes as no one instruction. */
    public List<Optional<RoundTrip>> roundTrip(List<Inst> insts) {
        return each(
                Bridge.Call.ROUND_TRIP,
                insts,
                in -> {
                    Bytes bytes = in.bytes();
                    return bytes.size() == 0
                            ? Optional.empty()
                            : Optional.of(new RoundTrip(bytes, readDecoded(bytes.size(), in)));
                },
                _ -> Optional.empty());
    }

    /** Many pieces of code as text, in one request. */
    public List<Disassembly> disassemble(List<Bytes> pieces) {
        return disassemble(pieces, 0);
    }

    /** The same in one dialect or, if the target has no such dialect, in its first. */
    public List<Disassembly> disassemble(List<Bytes> pieces, int dialect) {
        Wire.Out request = new Wire.Out().number(dialect).number(pieces.size());
        pieces.forEach(piece -> request.bytes(piece.toArray()));
        Wire.In in = bridge.call(Bridge.Call.DISASSEMBLE, request);
        return in.repeat(pieces.size(), () -> new Disassembly(in.text(), in.flag()));
    }

    private Decoded readDecoded(int size, Wire.In in) {
        return new Decoded(size, in.inst(tables), tidy(in.text()));
    }

    /**
     * Assembles text.
     *
     * @param includeFolder where {@code .include} and {@code .incbin} look; without it no file can be opened
     * @throws LlvmException with the first error
     */
    public ObjectCode assemble(String text, int dialect, @Nullable Path includeFolder) {
        return parts(assembled(text, dialect, includeFolder, false, 0));
    }

    /** The same for a user's text, which is refused if its macros and repeats keep the assembler at work for long. */
    public ObjectCode assembleBounded(String text, int dialect, @Nullable Path includeFolder) {
        return parts(assembled(text, dialect, includeFolder, false, includeFolder == null ? workMillis(text) : 0));
    }

    static long workMillis(String text) {
        return WORK_MILLIS + text.length() / CHARACTERS_PER_MILLI;
    }

    private static ObjectCode parts(Wire.In in) {
        return new ObjectCode(
                in.whileFlagged(
                        () -> new ObjectCode.Section(in.integer(), in.text(), in.flag(), in.number(), in.bytes())),
                in.whileFlagged(in::relocation));
    }

    /** The reply from its object on, which is a whole ELF file or its parts. */
    Wire.In assembled(String text, int dialect, @Nullable Path includeFolder, boolean asFile, long workMillis) {
        String folder =
                includeFolder == null ? "" : includeFolder.toAbsolutePath().toString();
        Wire.In in = bridge.call(
                Bridge.Call.ASSEMBLE,
                new Wire.Out()
                        .text(text + "\n")
                        .number(dialect)
                        .text(folder)
                        .number(MAX_OBJECT_BYTES)
                        .number(asFile ? 1 : 0)
                        .number(workMillis));
        if (in.flag()) {
            int line = in.integer();
            throw new LlvmException(in.text(), line);
        }
        return in;
    }

    public Binaries binaries() {
        return new Binaries(this, bridge);
    }

    /**
     * Runs LLVM's MCA simulator for each number of passes through the instructions.
     *
     * @param supplied the model and the steps to use; without them, LLVM's own model
     */
    public Simulation simulate(
            List<Inst> insts, List<Integer> passes, int callLatency, Optional<ModelWire.Supplied> supplied) {
        Wire.Out request = new Wire.Out().number(passes.size());
        passes.forEach(request::number);
        request.number(callLatency).insts(insts).number(supplied.isPresent() ? 1 : 0);
        supplied.ifPresent(own -> own.wire().steps(own.wire().model(request), own.steps()));
        Wire.In in = bridge.call(Bridge.Call.SIMULATE, request);
        return Simulation.read(in, tables, passes.size(), insts.size());
    }

    /** An instruction as llvm-exegesis spells it, such as {@code ADD64ri8 R8 R8 i_0x2}. */
    public String spell(Inst inst) {
        return Spelling.write(inst, tables);
    }

    /**
     * The reverse of {@link #spell}, which also takes what llvm-exegesis writes. The operands are not checked against the opcode.
     *
     * @throws BadInputException if this LLVM does not know the opcode or an operand
     */
    public Inst read(String spelled) {
        return Spelling.read(spelled, tables);
    }

    private static String tidy(String text) {
        return BLANKS.matcher(text.strip()).replaceAll(" ");
    }

    @Override
    public void close() {
        others.values().forEach(other -> other.ifPresent(Llvm::close));
        bridge.close();
    }
}
