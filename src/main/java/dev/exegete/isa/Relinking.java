package dev.exegete.isa;

import dev.exegete.failure.BadInputException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The decisions that make a user's code fit to be laid end to end on any instruction set, and the notes that tell of them. */
public final class Relinking {
    private static final int LINE_BYTES = 64;

    /** How many cache lines of the spare page are handed out before they are used again. */
    private static final int SPARE_LINES = 24;

    private final long spare;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, Long> invented = new HashMap<>();

    /** {@code spare} is a page for the data that the code names but does not define. */
    public Relinking(long spare) {
        this.spare = spare;
    }

    public void note(String change) {
        notes.add(change);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    public void leaveOutReturn() {
        note("the closing return is left out");
    }

    /** Where a reference points: into the file's own data, or else at a cache line for its symbol. */
    public long address(UserCode.Reference reference) {
        return reference.address().orElseGet(() -> {
            note("data that it does not define is given a cache line for each symbol");
            return invent(reference.symbol()) + reference.addend();
        });
    }

    /** A cache line of the spare page, the same for the same name. */
    public long invent(String name) {
        return invented.computeIfAbsent(name, _ -> spare + (long) LINE_BYTES * (invented.size() % SPARE_LINES));
    }

    /**
     * The offset that a branch must lead to, in code of {@code size} bytes.
     *
     * @param mayCloseLoop whether the branch is conditional, and ends the code
     */
    public long branchTarget(long written, boolean mayCloseLoop, int size) {
        if (written == 0 && mayCloseLoop) {
            note("a pass is one iteration: the closing branch leads to the next copy");
            return size;
        }
        if (written < 0 || written > size) {
            note("a branch that leaves it leads to the next copy");
            return size;
        }
        return written;
    }

    /** The refusal of a call to other code; {@code symbol} is empty if that has no name. */
    public static BadInputException callOutside(String symbol) {
        return new BadInputException(
                "it calls " + (symbol.isEmpty() ? "code that" : symbol + ", which") + " is not part of it");
    }
}
