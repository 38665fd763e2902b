package dev.exegete.isa;

import dev.exegete.code.Value;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import java.io.ByteArrayOutputStream;

/** A C structure as a target lays it out, built field by field. Each field is aligned to its size. */
public final class Struct {
    private final DataModel model;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    public Struct(DataModel model) {
        this.model = model;
    }

    public Struct int8(long value) {
        return field(value, Byte.BYTES);
    }

    public Struct int16(long value) {
        return field(value, Short.BYTES);
    }

    public Struct int32(long value) {
        return field(value, Integer.BYTES);
    }

    public Struct int64(long value) {
        return field(value, Long.BYTES);
    }

    /** Pointers, or C's {@code long}s. */
    public Struct words(long... values) {
        for (long value : values) {
            field(value, model.pointerBytes());
        }
        return this;
    }

    public Bytes bytes() {
        return Bytes.of(content.toByteArray());
    }

    private Struct field(long value, int size) {
        content.writeBytes(new byte[Math.floorMod(-content.size(), size)]);
        Bytes little = Value.of(value).bytes(size);
        (model.isBigEndian() ? little.reversed() : little).appendTo(content);
        return this;
    }
}
