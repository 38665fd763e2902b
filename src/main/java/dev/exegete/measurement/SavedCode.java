package dev.exegete.measurement;

import java.util.List;

/**
 * What it takes to run the loops of a function again, without its file. Bytes are in hex.
 *
 * @param functions the function, and then those that its loops call
 */
public record SavedCode(List<Function> functions, List<Constant> constants) {
    /** A place so far from a symbol, or with an empty name, an address. */
    public record Place(String symbol, long offset) {}

    public record Function(
            String name,
            long address,
            String bytes,
            List<Line> lines,
            List<Relocation> relocations,
            List<Callee> callees,
            List<JumpTable> jumpTables,
            List<Link> links) {}

    /** A stub or a slot of the dynamic linker. */
    public record Link(Place place, Place target) {}

    /** The line of a text that the instruction at an offset stands on. */
    public record Line(int offset, int number, double percent, boolean marked) {}

    public record Relocation(int offset, Place place) {}

    /** {@code function} is an index. */
    public record Callee(Place place, int function) {}

    public record JumpTable(Place place, int entryBytes, List<Long> targets) {}

    /** Read-only bytes. */
    public record Constant(Place place, String bytes) {}
}
