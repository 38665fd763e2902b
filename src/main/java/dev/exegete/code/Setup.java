package dev.exegete.code;

import java.util.List;

/**
 * What is done around a snippet's body. None of it is in the figure, since it costs the same at both lengths.
 *
 * @param perTrip runs at the top of each trip round the loop, to bring back pointers that advance
 */
public record Setup(List<RegisterValue> registers, List<MemoryFill> memory, List<Code> perTrip) {
    public static Setup of(List<RegisterValue> registers) {
        return new Setup(registers, List.of(), List.of());
    }
}
