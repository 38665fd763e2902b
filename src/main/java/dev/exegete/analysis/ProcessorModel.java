package dev.exegete.analysis;

import static java.util.Objects.requireNonNull;

import dev.exegete.failure.BadInputException;
import dev.exegete.format.yaml.Benchmark;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Disassembly;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LoadedModel;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Subtarget;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortUsage;
import dev.exegete.scheduling.CoreProperty;
import dev.exegete.scheduling.GeneratedModel;
import dev.exegete.scheduling.Resolution;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.Resources;
import dev.exegete.scheduling.SchedClass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The scheduling model of one CPU, from the LLVM in use, or a generated one. */
public final class ProcessorModel implements AutoCloseable {
    /** Few enough that the bridge answers well within its deadline. */
    private static final int BATCH = 10_000;

    /** The key of a uops measurement that is not a port's. */
    public static final String UOPS_KEY = "NumMicroOps";

    private final Llvm llvm;
    private final Optional<LoadedModel> generated;
    private final UnaryOperator<Instruction> patch;
    private final Resources resources;

    private final Map<Integer, Opcode> opcodes = new HashMap<>();

    private final Map<Integer, List<SchedClass.ResourceUse>> declared = new HashMap<>();
    private final Map<List<SchedClass.ResourceUse>, Map<String, Double>> pressures = new HashMap<>();

    private ProcessorModel(Llvm llvm, Optional<LoadedModel> generated) {
        this(
                llvm,
                generated,
                generated
                        .map(LoadedModel::resources)
                        .orElseGet(() -> new Resources(llvm.scheduling().resources())),
                UnaryOperator.identity());
    }

    private ProcessorModel(
            Llvm llvm, Optional<LoadedModel> generated, Resources resources, UnaryOperator<Instruction> patch) {
        this.llvm = llvm;
        this.generated = generated;
        this.resources = resources;
        this.patch = patch;
    }

    /** A generated model in place of LLVM's own. */
    public static ProcessorModel open(Path bridge, Subtarget subtarget, GeneratedModel generated) {
        Llvm llvm = Llvm.open(bridge, subtarget);
        try {
            return new ProcessorModel(llvm, Optional.of(new LoadedModel(generated, llvm)));
        } catch (BadInputException e) {
            llvm.close();
            throw e;
        }
    }

    public static ProcessorModel open(Path bridge, Subtarget subtarget) {
        Llvm llvm = Llvm.open(bridge, subtarget);
        if (llvm.tables().issueWidth().isEmpty()) {
            llvm.close();
            throw new BadInputException(
                    "LLVM has no scheduling model for " + llvm.cpu() + ", so there is nothing to compare with");
        }
        return new ProcessorModel(llvm, Optional.empty());
    }

    public Llvm llvm() {
        return llvm;
    }

    public int issueWidth() {
        return generated
                .map(own -> own.model().whole(CoreProperty.DISPATCH_WIDTH))
                .orElseGet(() -> llvm.tables().issueWidth().orElseThrow());
    }

    /** The same with the resources of a patch, and the class that it gives each instruction. It shares this one's LLVM. */
    public ProcessorModel with(Resources patched, UnaryOperator<Instruction> patch) {
        return new ProcessorModel(llvm, generated, patched, patch);
    }

    public Resources resources() {
        return resources;
    }

    /**
     * How many more uops the model may count than the core's front end does. Intel cores fuse a load or a store with
     * another uop, and their models, which alone have a group of all ports, count the two apart.
     */
    public int fusedUops(Instruction instruction) {
        boolean apart = generated.isEmpty()
                && resources.all().stream().anyMatch(resource -> resource.name().endsWith("PortAny"));
        long accesses = Stream.of(Opcode.Trait.LOADS, Opcode.Trait.STORES)
                .filter(instruction.opcode()::is)
                .count();
        return apart ? (int) accesses : 0;
    }

    /** {@link Resources#declared}, remembered. */
    public List<SchedClass.ResourceUse> declared(SchedClass schedClass) {
        return declared.computeIfAbsent(schedClass.id(), _ -> resources.declared(schedClass));
    }

    public Map<String, Double> pressure(SchedClass schedClass) {
        return pressure(declared(schedClass));
    }

    /** {@link Resources#pressure}, remembered. */
    public Map<String, Double> pressure(List<SchedClass.ResourceUse> uses) {
        return pressures.computeIfAbsent(uses, resources::pressure);
    }

    /** The records that can be understood. The others get a warning for each cause, with the first place that has it. */
    public List<Point> points(List<Inputs.Located> records, Consumer<String> warn) {
        Map<String, List<Inputs.Located>> refused = new LinkedHashMap<>();
        Map<String, Inst> parsed = new LinkedHashMap<>();
        List<Benchmark> usable = new ArrayList<>();
        for (Inputs.Located record : records) {
            try {
                if (record.benchmark().instructions().isEmpty()) {
                    throw new BadInputException("no instructions");
                }
                record.benchmark().instructions().forEach(text -> parsed.computeIfAbsent(text, llvm::read));
                usable.add(record.benchmark());
            } catch (BadInputException e) {
                refused.computeIfAbsent(String.valueOf(e.getMessage()), _ -> new ArrayList<>())
                        .add(record);
            }
        }
        Warnings warnings = new Warnings(warn);
        refused.forEach((cause, where) -> warnings.accept(where.getFirst().place() + ": " + cause + "; "
                + (where.size() == 1 ? "the record is" : where.size() + " records are") + " left out"));
        warnings.end();
        Iterator<Instruction> resolved = resolve(List.copyOf(parsed.values())).iterator();
        Map<String, Instruction> byText = new HashMap<>();
        parsed.keySet().forEach(text -> byText.put(text, resolved.next()));
        return usable.stream()
                .map(benchmark -> new Point(
                        benchmark,
                        benchmark.instructions().stream()
                                .map(text -> requireNonNull(byText.get(text)))
                                .toList()))
                .toList();
    }

    public List<Instruction> resolve(List<Inst> insts) {
        List<Integer> unseen = insts.stream()
                .map(Inst::opcode)
                .distinct()
                .filter(id -> !opcodes.containsKey(id))
                .toList();
        inBatches(unseen, llvm::describe).forEach(opcode -> opcodes.put(opcode.id(), opcode));
        Iterator<Resolution> classes = generated
                .map(own -> insts.stream().map(own::resolve).toList())
                .orElseGet(() -> inBatches(insts, llvm.scheduling()::resolve))
                .iterator();
        return insts.stream()
                .map(inst -> new Instruction(inst, requireNonNull(opcodes.get(inst.opcode())), classes.next()))
                .map(patch)
                .toList();
    }

    /** The instruction that ran. An opcode that this LLVM calls otherwise is known by its bytes, if they give the same operands. */
    public Inst inst(OpcodeResult.Instance instance) {
        try {
            return llvm.read(instance.operands());
        } catch (BadInputException unknown) {
            return bytes(instance.encoding())
                    .map(llvm::decode)
                    .filter(decoded -> decoded.size() == 1)
                    .map(decoded -> decoded.getFirst().inst())
                    .filter(inst -> withoutName(llvm.spell(inst)).equals(withoutName(instance.operands())))
                    .orElseThrow(() -> unknown);
        }
    }

    private static String withoutName(String spelled) {
        return spelled.replaceFirst("\\S*", "");
    }

    /** Every opcode of this LLVM. */
    public List<Opcode> opcodes() {
        return inBatches(
                IntStream.range(0, llvm.tables().opcodeNames().size()).boxed().toList(), llvm::describe);
    }

    public boolean isGenerated() {
        return generated.isPresent();
    }

    /** The resource that stands for a measured set. A generated model names its resources after the sets. */
    Optional<Resource> resource(PortUsage.Use use) {
        String name =
                generated.isPresent() ? GeneratedModel.PORT + use.ports().name().substring(1) : use.resource();
        return Optional.ofNullable(name).flatMap(resources::find);
    }

    /** The text of machine code given in hex. What is not hex gives a listing that is not whole. */
    public List<Disassembly> disassemble(List<String> hexes) {
        return inBatches(hexes, batch -> {
            List<Optional<Bytes>> pieces =
                    batch.stream().map(ProcessorModel::bytes).toList();
            Iterator<Disassembly> read = llvm.disassemble(
                            pieces.stream().flatMap(Optional::stream).toList())
                    .iterator();
            return pieces.stream()
                    .map(piece -> piece.isPresent() ? read.next() : new Disassembly("", false))
                    .toList();
        });
    }

    public static Optional<Bytes> bytes(String hex) {
        try {
            return Optional.of(Bytes.ofHex(hex));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static <A, B> List<B> inBatches(List<A> questions, Function<List<A>, List<B>> ask) {
        return questions.stream()
                .gather(Gatherers.windowFixed(BATCH))
                .flatMap(batch -> ask.apply(batch).stream())
                .toList();
    }

    /** The resource that a uops measurement names: by its name or, in old files, its number. */
    public Optional<Resource> resource(String key) {
        if (key.isEmpty() || key.length() > 4 || !key.chars().allMatch(c -> c >= '0' && c <= '9')) {
            return resources.find(key);
        }
        int number = Integer.parseInt(key);
        return number < 1
                ? Optional.empty()
                : resources.all().stream().skip(number - 1L).findFirst();
    }

    @Override
    public void close() {
        llvm.close();
    }
}
