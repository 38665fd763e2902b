package dev.exegete.code;

import dev.exegete.llvm.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

    /** From little-endian bytes, with zeros to fill the last word. */
    public static Value of(byte[] bytes) {
        LongBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, Math.ceilDiv(bytes.length, Long.BYTES) * Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer();
        return new Value(Stream.generate(words::get).limit(words.limit()).toList());
    }

    /** The words that hold the lowest so many bits of a number, in two's complement. */
    public static Value of(BigInteger number, int bits) {
        return new Value(IntStream.range(0, Math.ceilDiv(bits, Long.SIZE))
                .mapToObj(word -> number.shiftRight(word * Long.SIZE).longValue())
                .toList());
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
