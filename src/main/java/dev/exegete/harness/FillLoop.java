package dev.exegete.harness;

import static dev.exegete.isa.Primitives.Temp.B;
import static dev.exegete.isa.Primitives.Temp.C;

import dev.exegete.code.MemoryFill;
import dev.exegete.isa.Primitives;
import dev.exegete.isa.Target;
import dev.exegete.llvm.DataModel;
import java.nio.LongBuffer;
import java.util.StringJoiner;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Code that fills memory with a pattern. */
final class FillLoop {
    private FillLoop() {}

    static String of(Target target, MemoryFill fill) {
        Primitives cpu = target.primitives();
        int period = fill.value().words().size();
        int words = Math.ceilDiv(fill.size(), Long.BYTES);
        StringJoiner lines = new StringJoiner("\n").add(cpu.constant(B, fill.address()));
        DataModel model = target.abi().model();
        LongBuffer image =
                model.wrap(fill.value().bytes(period * Long.BYTES).toArray()).asLongBuffer();
        IntConsumer store = word ->
                lines.add(Interpreter.storeWord(cpu, model, image.get(word))).add(cpu.add(B, Long.BYTES));
        if (words >= period) {
            lines.add(cpu.constant(C, words / period)).add("1:");
            IntStream.range(0, period).forEach(store);
            lines.add(cpu.add(C, -1)).add(cpu.jumpIfPositive(C, "1b"));
        }
        IntStream.range(0, words % period).forEach(store);
        return lines.toString();
    }
}
