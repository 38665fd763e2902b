package dev.exegete.analysis;

import dev.exegete.format.yaml.Benchmark;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
import dev.exegete.measurement.Median;
import dev.exegete.scheduling.Resource;
import dev.exegete.scheduling.SchedClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Pairs the figures of llvm-exegesis's records with the model's. Repeats of one experiment become one figure. */
final class YamlObservations {
    private static final String CLOCK = "llvm-exegesis";

    private record Question(Subject subject, int schedClass, boolean bound) {}

    private record Repeats(Point first, List<Expectation> expected, List<Double> values) {}

    /** A read and a write that a chain passes through. */
    private record Link(int read, int write, int cycles) {}

    private final ProcessorModel model;
    private final Map<Question, Repeats> questions = new LinkedHashMap<>();

    YamlObservations(ProcessorModel model) {
        this.model = model;
    }

    /** Takes a record of this opcode, unless it is of a mix of instructions that says nothing of any one. */
    boolean add(Point point) {
        Benchmark benchmark = point.benchmark();
        SchedClass described = point.first().resolution().described();
        boolean oneOpcode = !point.hasPartner();
        if (benchmark.mode() == Benchmark.Mode.LATENCY) {
            return addLatency(point, oneOpcode);
        }
        if (!oneOpcode) {
            return false;
        }
        for (Benchmark.Measurement measurement : benchmark.measurements()) {
            String key = measurement.key();
            double value = measurement.value();
            if (benchmark.mode() == Benchmark.Mode.INVERSE_THROUGHPUT) {
                add(point, Quantity.INVERSE_THROUGHPUT, "", value, () -> Expectation.throughput(described));
            } else if (key.equals(ProcessorModel.UOPS_KEY)) {
                add(point, Quantity.UOPS, "", value, () -> Expectation.uops(described));
            } else {
                Optional<String> resource = model.resource(key).map(Resource::name);
                add(point, Quantity.PORT, resource.orElse(key), value, () -> pressure(point, resource));
            }
        }
        return true;
    }

    private List<Expectation> pressure(Point point, Optional<String> resource) {
        SchedClass described = point.first().resolution().described();
        // Timing may cut the memory ports up otherwise than the model, and a record does not keep its port sets.
        boolean unplaced =
                point.benchmark().isInferred() && point.first().opcode().touchesMemory();
        if (described == null || resource.isEmpty() || unplaced) {
            return List.of();
        }
        return Expectation.of(model.resources().ports(resource.get()).stream()
                .mapToDouble(port -> model.pressure(described).getOrDefault(port, 0.0))
                .sum());
    }

    /**
     * A record's instructions form a ring, and its value is their mean. A partner's latency was not measured alone, so
     * the sum is held against the model's sum.
     */
    private boolean addLatency(Point point, boolean oneOpcode) {
        Benchmark benchmark = point.benchmark();
        double value = benchmark.measurements().getFirst().value();
        int size = point.instructions().size();
        // A record that sets no register and has no length is an exported headline, not a chain that ran.
        boolean ran = !benchmark.isOfSlowestPath()
                && (benchmark.minInstructions() > 0
                        || !benchmark.registerValues().isEmpty()
                        || size > 1);
        List<Link> ring = IntStream.range(0, ran ? size : 0)
                .mapToObj(at -> link(point.instructions(), at))
                .flatMap(Optional::stream)
                .toList();
        int cycles = ring.stream().mapToInt(Link::cycles).sum();
        if (ring.size() == size && oneOpcode) {
            var path = new Comparison.Between(
                    ring.getFirst().read(), ring.getFirst().write());
            String name = "read" + path.read() + "->write" + path.write();
            add(point, Quantity.LATENCY, name, value, () -> List.of(new Expectation((double) cycles / size, path)));
        } else if (ring.size() == size) {
            String partners = point.instructions().stream()
                    .skip(1)
                    .map(each -> "+" + each.opcode().name())
                    .collect(Collectors.joining());
            add(point, Quantity.LATENCY, partners, value * size, () -> Expectation.of(cycles));
        } else if (oneOpcode) {
            SchedClass described = point.first().resolution().described();
            add(point, Quantity.LATENCY, "", value, () -> Expectation.slowestWrite(described));
        }
        return oneOpcode || ring.size() == size;
    }

    /** The slowest way through one instruction of a ring, from what the one before writes to what the next reads. */
    private static Optional<Link> link(List<Instruction> ring, int at) {
        Instruction before = ring.get((at + ring.size() - 1) % ring.size());
        Instruction here = ring.get(at);
        List<Register> needed = ring.get((at + 1) % ring.size()).reads().stream()
                .map(Instruction.Access::register)
                .toList();
        SchedClass producer = before.resolution().described();
        SchedClass described = here.resolution().described();
        if (producer == null || described == null) {
            return Optional.empty();
        }
        List<Instruction.Access> onward = here.writes().stream()
                .filter(write -> write.register().overlapsAny(needed))
                .toList();
        List<Link> links = new ArrayList<>();
        for (Instruction.Access source : before.writes()) {
            for (Instruction.Access read : here.reads()) {
                if (read.register().overlaps(source.register())) {
                    onward.forEach(write -> described
                            .latency(read.index(), write.index(), producer.writeKind(source.index()))
                            .ifPresent(cycles -> links.add(new Link(read.index(), write.index(), cycles))));
                }
            }
        }
        return links.stream().max(Comparator.comparingInt(Link::cycles));
    }

    private void add(Point point, Quantity quantity, String name, double value, Supplier<List<Expectation>> expected) {
        Benchmark benchmark = point.benchmark();
        boolean bound = quantity == Quantity.INVERSE_THROUGHPUT && benchmark.hasSerialCopies();
        var subject = new Subject(quantity, name, benchmark.variant(), benchmark.isInferred());
        var question = new Question(subject, point.first().resolution().id(), bound);
        questions
                .computeIfAbsent(question, _ -> new Repeats(point, expected.get(), new ArrayList<>()))
                .values()
                .add(value);
    }

    List<Observation> all(Tolerance tolerance) {
        return questions.entrySet().stream()
                .map(each -> observed(each.getKey(), each.getValue(), tolerance))
                .toList();
    }

    /** The median stands. The interval leaves out the highest and the lowest tenth, so that one stray run spoils nothing. */
    private Observation observed(Question question, Repeats repeats, Tolerance tolerance) {
        List<Double> sorted = repeats.values().stream().sorted().toList();
        double median = Median.of(sorted, value -> value);
        double low = sorted.get(sorted.size() / 10);
        double high = sorted.get(sorted.size() - 1 - sorted.size() / 10);
        Subject subject = question.subject();
        Point point = repeats.first();
        var kind = subject.inferred() ? CycleEstimate.Kind.INFERRED : CycleEstimate.Kind.EXACT;
        CycleEstimate figure = CycleEstimate.of(median, low, high, kind, sorted.size(), CLOCK);
        String note = point.hasPartner() ? "the sum with its partner, either of which may be at fault" : null;
        if (question.bound()) {
            figure = figure.atMost(0);
            note = "its copies wait for each other";
        }
        Verdict foregone = null;
        if (tolerance.apart(subject.quantity(), low, median) || tolerance.apart(subject.quantity(), high, median)) {
            foregone = Verdict.UNSTABLE;
            note = "its records spread from " + Labels.cycles(low) + " to " + Labels.cycles(high);
        }
        var loops = List.of(Comparison.Loop.of(point.benchmark().instructions(), sorted));
        return new Observation(subject, point.first().resolution(), figure, foregone, repeats.expected(), note, loops)
                .unfused(subject.quantity() == Quantity.UOPS ? model.fusedUops(point.first()) : 0);
    }
}
