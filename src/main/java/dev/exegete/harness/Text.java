package dev.exegete.harness;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.Code;
import dev.exegete.code.Snippet;
import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A run of code in a program, laid down from its start address on. */
final class Text {
    private static final int LINE_BYTES = 64;

    private final long address;
    private final DataModel model;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final List<Elf.Symbol> symbols = new ArrayList<>();

    private long shared;

    Text(long address, DataModel model) {
        this.model = model;
        this.address = address;
    }

    /** Lays the interpreter down, and skips to where kernels may start. */
    void interpreter(Bytes code, long entry, long kernels) {
        code.appendTo(bytes);
        symbols.add(new Elf.Symbol("interpreter", entry, 0));
        bytes.writeBytes(new byte[(int) (kernels - here())]);
    }

    /** Lays down the code that the next kernels enter. */
    void shared(String title, Code.Scaled scaled) {
        bytes.writeBytes(new byte[Math.floorMod(scaled.pageOffset() - here(), AddressSpace.PAGE)]);
        shared = here();
        linked(scaled.shared().bytes(), scaled.shared().distances()).appendTo(bytes);
        symbols.add(new Elf.Symbol(title, shared, here() - shared));
    }

    /**
     * Pads before the entry, not before the loop, so that the loop starts a cache line and no padding runs. The very
     * first kernel stays where it is, since the user has asked for that address.
     */
    Program.Kernel kernel(Snippet snippet, Program.Parts parts, int repeats) {
        bytes.writeBytes(
                new byte
                        [bytes.size() == 0
                                ? 0
                                : Math.floorMod(-(here() + parts.before().size()), LINE_BYTES)]);
        long entry = here();
        parts.before().appendTo(bytes);
        parts.perTrip().appendTo(bytes);
        List<Code.Distance> distances = snippet.body().getFirst() instanceof Code.Raw raw ? raw.distances() : List.of();
        Optional<Code.Raw> scaled = snippet.scaled().map(whole -> whole.entry(repeats, shared));
        scaled.ifPresent(whole -> linked(whole.bytes(), whole.distances()).appendTo(bytes));
        for (int i = 0; i < repeats && scaled.isEmpty(); i++) {
            (distances.isEmpty() ? parts.body() : linked(parts.body(), distances)).appendTo(bytes);
        }
        parts.close().appendTo(bytes);
        parts.after().appendTo(bytes);
        symbols.add(new Elf.Symbol(snippet.title() + " x" + repeats, entry, here() - entry));
        return new Program.Kernel(entry, repeats, parts);
    }

    private Bytes linked(Bytes body, List<Code.Distance> distances) {
        byte[] copy = body.toArray();
        for (Code.Distance each : distances) {
            long distance = each.target() - (here() + each.offset());
            if (distance != (int) distance) {
                throw new BadInputException("its data is more than 2 GiB from SNIPPET-ADDRESS");
            }
            ByteBuffer words = model.wrap(copy);
            words.putInt(
                    each.offset(),
                    each.patch().apply(words.getInt(each.offset()), here() + each.offset(), each.target()));
        }
        return Bytes.of(copy);
    }

    Elf.Segment segment() {
        return new Elf.Segment(
                address, bytes.size(), Bytes.of(bytes.toByteArray()), Elf.READ | Elf.EXECUTE, List.copyOf(symbols));
    }

    private long here() {
        return address + bytes.size();
    }
}
