package dev.exegete.llvm;

import dev.exegete.scheduling.Behaviour;
import java.util.List;

/**
 * How one instruction of a sequence is simulated: its class there, and changes to the reads and writes that LLVM lists.
 *
 * @param unwritten registers that it is not to write
 */
public record Step(Behaviour behaviour, List<Register> unwritten, List<Read> reads, List<Write> writes) {
    /** A further read, which is needed so many cycles after issue; or before, if they are negative. */
    public record Read(Register register, int advance) {}

    public record Write(Register register, int latency) {}
}
