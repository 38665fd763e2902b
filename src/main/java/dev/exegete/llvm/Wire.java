package dev.exegete.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** The bridge's message format; see {@code wire.h}. */
final class Wire {
    private Wire() {}

    static final class Out {
        private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

        Out number(long value) {
            reserve(Long.BYTES).putLong(value);
            return this;
        }

        Out bytes(byte[] value) {
            number(value.length).reserve(value.length).put(value);
            return this;
        }

        Out text(String value) {
            return bytes(value.getBytes(UTF_8));
        }

        Out insts(List<Inst> insts) {
            number(insts.size());
            for (Inst inst : insts) {
                number(inst.opcode())
                        .number(inst.prefixes())
                        .number(inst.operands().size());
                for (Operand operand : inst.operands()) {
                    switch (operand) {
                        case Register register -> number(1).number(register.id());
                        case Operand.Immediate immediate -> number(0).number(immediate.value());
                        case Operand.FloatingPoint real -> number(2).number(Double.doubleToRawLongBits(real.value()));
                    }
                }
            }
            return this;
        }

        byte[] toArray() {
            return Arrays.copyOf(buffer.array(), buffer.position());
        }

        private ByteBuffer reserve(int size) {
            if (buffer.remaining() < size) {
                ByteBuffer larger = ByteBuffer.allocate(2 * buffer.capacity() + size);
                buffer = larger.order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
            }
            return buffer;
        }
    }

    static final class In {
        private final ByteBuffer buffer;

        In(byte[] bytes) {
            buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }

        long number() {
            return buffer.getLong();
        }

        int integer() {
            return (int) number();
        }

        boolean flag() {
            return number() != 0;
        }

        Bytes bytes() {
            return Bytes.of(array());
        }

        String text() {
            return new String(array(), UTF_8);
        }

        Inst inst(Tables tables) {
            return new Inst(
                    integer(),
                    integer(),
                    this.<Operand>list(() -> flag() ? tables.registerAt(integer()) : new Operand.Immediate(number())));
        }

        ObjectCode.Relocation relocation() {
            return new ObjectCode.Relocation(integer(), integer(), integer(), number(), text(), integer(), number());
        }

        /** Reads a count, then that many elements. */
        <T> List<T> list(Supplier<T> element) {
            return repeat(integer(), element);
        }

        <T> List<T> repeat(int count, Supplier<T> element) {
            List<T> elements = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                elements.add(element.get());
            }
            return Collections.unmodifiableList(elements);
        }

        /** Reads elements for as long as a flag announces one. */
        <T> List<T> whileFlagged(Supplier<T> element) {
            List<T> elements = new ArrayList<>();
            while (flag()) {
                elements.add(element.get());
            }
            return Collections.unmodifiableList(elements);
        }

        private byte[] array() {
            byte[] value = new byte[integer()];
            buffer.get(value);
            return value;
        }
    }
}
