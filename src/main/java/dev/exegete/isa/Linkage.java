package dev.exegete.isa;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.llvm.Bytes;
import java.util.List;

/** What makes a snippet a function that C can call. Its frame is a multiple of 16 bytes, and starts at the stack pointer. */
public interface Linkage {
    /** Saves all that a caller expects to be kept, and makes room for the frame. */
    String enter(int frameBytes);

    /** Undoes that, and returns. */
    String leave(int frameBytes);

    String frameAddress(Primitives.Temp to, int offset);

    /** As {@link Primitives#systemCall}, with the stack pointer kept. */
    String systemCall();

    /** Sets the registers, with constants from the frame, and keeps the stack pointer in the loop's counter. */
    List<Code> begin(List<RegisterValue> values, Loop loop, Frames.Pool frame);

    /** Brings back the stack pointer, and the modes that a caller expects. */
    Code end(List<RegisterValue> values, Loop loop);

    /** The start of a function, padded so that a body may follow it. */
    default Bytes padded(Bytes start) {
        return start;
    }
}
