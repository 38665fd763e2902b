package dev.exegete.code;

import static java.util.Objects.requireNonNull;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Encoding;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.ObjectCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns pieces of code into bytes. Pieces recur from one program to the next, so it remembers them. Thread-safe. */
public final class Assembler {
    private static final int REMEMBERED_PIECES = 80_000;

    private final Llvm llvm;
    private final Map<Code, Encoding.Encoded> known = new ConcurrentHashMap<>();

    public Assembler(Llvm llvm) {
        this.llvm = llvm;
    }

    /** Bytes and text for each piece, in order. The pieces are Exegete's own, so one that LLVM refuses is a bug. */
    public List<Encoding.Encoded> assemble(List<Code> pieces) {
        if (known.size() > REMEMBERED_PIECES) {
            known.clear();
        }
        List<Encoding.@Nullable Encoded> found = new ArrayList<>(pieces.size());
        Set<Code.Op> ops = new LinkedHashSet<>();
        Set<Code.Text> texts = new LinkedHashSet<>();
        for (Code piece : pieces) {
            Code plain = piece instanceof Code.Scaled scaled ? scaled.entries().getLast() : piece;
            Encoding.Encoded encoded = plain instanceof Code.Raw raw
                    ? new Encoding.Encoded(raw.bytes(), raw.description())
                    : known.get(piece);
            found.add(encoded);
            if (encoded == null && piece instanceof Code.Op op) {
                ops.add(op);
            } else if (encoded == null && piece instanceof Code.Text text) {
                texts.add(text);
            }
        }
        Map<Code, Encoding.Encoded> fresh = new HashMap<>();
        encode(ops, fresh::put);
        parse(texts, fresh::put);
        known.putAll(fresh);
        List<Encoding.Encoded> all = new ArrayList<>(pieces.size());
        for (int i = 0; i < pieces.size(); i++) {
            Encoding.Encoded encoded = found.get(i);
            all.add(encoded == null ? requireNonNull(fresh.get(pieces.get(i))) : encoded);
        }
        return all;
    }

    /** The text of each piece, in order. */
    public List<String> text(List<Code> pieces) {
        return assemble(pieces).stream().map(Encoding.Encoded::text).toList();
    }

    private void encode(Set<Code.Op> ops, BiConsumer<Code, Encoding.Encoded> keep) {
        Iterator<Encoding> encodings =
                llvm.encode(ops.stream().map(Code.Op::inst).toList()).iterator();
        for (Code.Op op : ops) {
            switch (encodings.next()) {
                case Encoding.Encoded encoded -> keep.accept(op, encoded);
                case Encoding.Refused refused ->
                    throw new IllegalStateException("cannot encode " + llvm.spell(op.inst()) + ": " + refused.reason());
            }
        }
    }

    /** Assembles all texts in one go, each behind its own length. */
    private void parse(Set<Code.Text> texts, BiConsumer<Code, Encoding.Encoded> keep) {
        if (texts.isEmpty()) {
            return;
        }
        StringBuilder source = new StringBuilder();
        for (Code.Text text : texts) {
            source.append(".4byte 9999f-9998f\n9998:\n").append(text.assembly()).append("\n9999:\n");
        }
        ByteBuffer bytes;
        try {
            bytes = resolved(llvm.assemble(source.toString(), 0, null));
        } catch (LlvmException e) {
            String line = source.toString()
                    .lines()
                    .skip(e.line().orElse(1) - 1)
                    .findFirst()
                    .orElse("");
            throw new IllegalStateException("cannot assemble '" + line + "': " + e.reason(), e);
        }

        for (Code.Text text : texts) {
            byte[] piece = new byte[bytes.getInt()];
            bytes.get(piece);
            keep.accept(text, new Encoding.Encoded(Bytes.of(piece), text.assembly()));
        }
    }

    /** Where a linker may shorten code, LLVM leaves the distance between two labels as two relocations at one place. */
    private ByteBuffer resolved(ObjectCode object) {
        ByteBuffer bytes = llvm.tables().dataModel().wrap(object.text().toArray());
        List<ObjectCode.Relocation> all = object.relocations();
        for (int i = 0; i + 1 < all.size(); i++) {
            ObjectCode.Relocation plus = all.get(i);
            ObjectCode.Relocation minus = all.get(i + 1);
            if (plus.offset() == minus.offset()) {
                bytes.putInt(plus.offset(), (int)
                        (plus.symbolOffset() + plus.addend() - minus.symbolOffset() - minus.addend()));
            }
        }
        return bytes;
    }
}
