package dev.exegete;

import dev.exegete.benchmark.BenchmarkRunner;
import dev.exegete.benchmark.Benchmarkers;
import dev.exegete.benchmark.CounterSelection;
import dev.exegete.benchmark.Platform;
import dev.exegete.code.Code;
import dev.exegete.engine.Machine;
import dev.exegete.engine.Settings;
import dev.exegete.harness.Layout;
import dev.exegete.harness.Unrolling;
import dev.exegete.isa.Frames;
import dev.exegete.isa.Generation;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Target;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Subtarget;
import dev.exegete.sampling.Effort;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/**
 * This machine with a clock that nothing can disturb. Real programs run in real processes, but they read the time from a
 * word of memory, to which each copy of a body adds what it costs on an {@link IdealCore}. A wrong count of trips or copies
 * thus shows in the figure as it would on a quiet core.
 */
public final class CountedCore implements AutoCloseable {
    /** Rounds are never dropped here, so only a starved process could need this long. */
    public static final Effort EFFORT = Effort.CAREFUL.withBudget(Duration.ofSeconds(90));

    /** A word of the harness's data that it does not use. */
    private static final long CLOCK = Layout.DEFAULT.base() + 0x8000;

    private final Machine machine;
    private final Benchmarkers benchmarkers;

    /** What is learned of this core goes into the cache, which must not be that of a real one. */
    public CountedCore(Path cache) throws ReflectiveOperationException {
        Fixtures.needX86Host();
        // No host's own model, whose width would be held against this core's.
        var subtarget = new Subtarget(null, "x86-64", List.of());
        machine = Machine.open(
                new Settings(Fixtures.BRIDGE, cache, subtarget, List.of(), OptionalInt.empty(), 0, Generation.USUAL),
                Optional.empty());
        Platform real = machine.benchmarkers().platform();
        Target target = real.target();
        Primitives own = target.primitives();
        var primitives = new Primitives(
                operation -> operation == Primitives.Operation.READ_CLOCK
                        ? "movq " + CLOCK + ", %rax"
                        : own.patterns().apply(operation),
                own.constants(),
                own.temporaries(),
                own.lowOffset(),
                own.clockName());
        Frames frames = changing(
                Frames.class,
                target.frames(),
                Map.of("pack", body -> priced((Bytes) body), "closeLoop", close -> priced((Code.Text) close)));
        benchmarkers = new Benchmarkers(machine.llvm(), with(real, with(with(target, primitives), frames)), 0);
    }

    public Machine machine() {
        return machine;
    }

    public Benchmarkers benchmarkers() {
        return benchmarkers;
    }

    public BenchmarkRunner runner() {
        return benchmarkers.runner(CounterSelection.NONE, Unrolling.NORMAL, _ -> {});
    }

    private Bytes priced(Bytes body) {

        Bytes charge = machine.llvm()
                .assemble(charge(IdealCore.ticks(body.toArray())), 0, null)
                .text();
        return Bytes.join(List.of(body, charge));
    }

    /** The jump back counts from the label, which therefore stays first. */
    private static Code priced(Code.Text close) {
        return Code.text(close.assembly()
                .replaceFirst("1: ", "1: " + charge(IdealCore.TICKS_PER_SLOT).replace("$", "\\$") + "\n"));
    }

    private static String charge(int ticks) {
        return "addq $" + ticks + ", " + CLOCK;
    }

    /** The role as it is, but for what the named methods return. */
    private static <T> T changing(Class<T> role, T real, Map<String, UnaryOperator<Object>> changes) {
        return role.cast(Proxy.newProxyInstance(
                role.getClassLoader(),
                new Class<?>[] {role},
                (_, method, arguments) -> changes.getOrDefault(method.getName(), UnaryOperator.identity())
                        .apply(method.invoke(real, arguments))));
    }

    /** A copy of the record, with the part in place of the component of its type. */
    @SuppressWarnings("unchecked")
    private static <T extends Record> T with(T whole, Object part) throws ReflectiveOperationException {
        RecordComponent[] components = whole.getClass().getRecordComponents();
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : components) {
            values.add(
                    component.getType().isInstance(part)
                            ? part
                            : component.getAccessor().invoke(whole));
        }
        Class<?>[] types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        return (T) whole.getClass().getConstructor(types).newInstance(values.toArray());
    }

    @Override
    public void close() {
        machine.close();
    }
}
