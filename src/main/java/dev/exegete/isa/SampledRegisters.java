package dev.exegete.isa;

import java.util.List;
import java.util.OptionalInt;

/**
 * The user registers that {@code perf_event_open} gives with a sample, and their places in it.
 *
 * @param systemCall the number of {@code perf_event_open}
 * @param mask its {@code sample_regs_user}
 * @param byDwarfNumber the place of each general register
 * @param link the DWARF number of the register that a call leaves its return address in, if not on the stack
 * @param addressBits the widths that a return address may have below its signature, the widest first; none if it is never signed
 */
public record SampledRegisters(
        int systemCall,
        long mask,
        int programCounter,
        int stackPointer,
        int framePointer,
        List<Integer> byDwarfNumber,
        OptionalInt link,
        List<Integer> addressBits) {}
