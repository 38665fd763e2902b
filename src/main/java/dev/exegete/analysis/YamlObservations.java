package dev.exegete.analysis;

import dev.exegete.format.yaml.Benchmark;
import dev.exegete.llvm.Register;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.Labels;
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
    private record Link(Instruction.Access read, Instruction.Access write, int cycles) {}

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
            if (benchmark.mode() == Benchmark.Mode.INVERSE_THROUGHPUT) {
                add(
                        point,
                        Quantity.INVERSE_THROUGHPUT,
                        "",
                        measurement.value(),
                        () -> described == null ? List.of() : Expectation.throughput(described));
            } else if (key.equals(ProcessorModel.UOPS_KEY)) {
                add(
                        point,
                        Quantity.UOPS,
                        "",
                        measurement.value(),
                        () -> described == null ? List.of() : Expectation.of(described.uops()));
            } else {
                // Timing may cut the memory ports up otherwise than the model, and a record does not keep its port
                // sets.
                boolean unplaced =
                        point.benchmark().isInferred() && point.first().touchesMemory();
                Optional<String> resource = model.resource(key).map(Resource::name);
                add(
                        point,
                        Quantity.PORT,
                        resource.orElse(key),
                        measurement.value(),
                        () -> described == null || resource.isEmpty() || unplaced
                                ? List.of()
                                : Expectation.of(model.resources().ports(resource.get()).stream()
                                        .mapToDouble(port ->
                                                model.pressure(described).getOrDefault(port, 0.0))
                                        .sum()));
            }
        }
        return true;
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
            Link link = ring.getFirst();
            add(
                    point,
                    Quantity.LATENCY,
                    "read" + link.read().index() + "->write" + link.write().index(),
                    value,
                    () -> List.of(new Expectation(
                            (double) cycles / size,
                            new Comparison.Between(
                                    link.read().index(), link.write().index()))));
        } else if (ring.size() == size) {
            add(
                    point,
                    Quantity.LATENCY,
                    point.instructions().stream()
                            .skip(1)
                            .map(each -> "+" + each.opcode().name())
                            .collect(Collectors.joining()),
                    value * size,
                    () -> Expectation.of(cycles));
        } else if (oneOpcode) {
            SchedClass described = point.first().resolution().described();
            add(
                    point,
                    Quantity.LATENCY,
                    "",
                    value,
                    () -> described == null ? List.of() : Expectation.slowestWrite(described));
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
                            .ifPresent(cycles -> links.add(new Link(read, write, cycles))));
                }
            }
        }
        return links.stream().max(Comparator.comparingInt(Link::cycles));
    }

    private void add(Point point, Quantity quantity, String name, double value, Supplier<List<Expectation>> expected) {
        boolean bound =
                quantity == Quantity.INVERSE_THROUGHPUT && point.benchmark().hasSerialCopies();
        var question = new Question(
                new Subject(
                        quantity,
                        name,
                        point.benchmark().variant(),
                        point.benchmark().isInferred()),
                point.first().resolution().id(),
                bound);
        questions
                .computeIfAbsent(question, _ -> new Repeats(point, expected.get(), new ArrayList<>()))
                .values()
                .add(value);
    }

    /** The median stands. The interval leaves out the highest and the lowest tenth, so that one stray run spoils nothing. */
    List<Observation> all(Tolerance tolerance) {
        List<Observation> observations = new ArrayList<>();
        questions.forEach((question, repeats) -> {
            List<Double> sorted = repeats.values().stream().sorted().toList();
            double median = sorted.get(sorted.size() / 2);
            double low = sorted.get(sorted.size() / 10);
            double high = sorted.get(sorted.size() - 1 - sorted.size() / 10);
            Quantity quantity = question.subject().quantity();
            boolean steady = !tolerance.apart(quantity, low, median) && !tolerance.apart(quantity, high, median);
            String note = !steady
                    ? "its records spread from " + Labels.cycles(low) + " to " + Labels.cycles(high)
                    : question.bound()
                            ? "its copies wait for each other"
                            : repeats.first().hasPartner()
                                    ? "the sum with its partner, either of which may be at fault"
                                    : null;
            observations.add(new Observation(
                            question.subject(),
                            repeats.first().first().resolution(),
                            CycleEstimate.of(
                                    median,
                                    question.bound() ? 0 : low,
                                    high,
                                    question.bound()
                                            ? CycleEstimate.Kind.UPPER_BOUND
                                            : question.subject().inferred()
                                                    ? CycleEstimate.Kind.INFERRED
                                                    : CycleEstimate.Kind.EXACT,
                                    sorted.size(),
                                    CLOCK),
                            steady ? null : Verdict.UNSTABLE,
                            repeats.expected(),
                            note,
                            List.of(Comparison.Loop.of(
                                    repeats.first().benchmark().instructions(), sorted)))
                    .unfused(
                            quantity == Quantity.UOPS
                                    ? model.fusedUops(repeats.first().first())
                                    : 0));
        });
        return observations;
    }
}
