package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import java.util.List;

/** The content of a register or of memory: 64-bit words, lowest first, repeated to fill it. */
public record Value(List<Long> words) {
    public static final Value ZERO = of(0);
    public static final Value ONES = of(-1);

    public Value {
        if (words.isEmpty()) {
            throw new IllegalArgumentException("a value needs a word");
        }
        words = List.copyOf(words);
    }

    public static Value of(long word) {
        return new Value(List.of(word));
    }

    public long word(int index) {
        return words.get(index % words.size());
    }

    public boolean isZero() {
        return words.stream().allMatch(word -> word == 0);
    }

    /** The first {@code size} bytes, in little-endian order. */
    public Bytes bytes(int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (word(i / Long.BYTES) >>> (Byte.SIZE * (i % Long.BYTES)));
        }
        return Bytes.of(bytes);
    }
}
