package dev.exegete.findings;

import java.util.List;
import java.util.stream.Stream;

/**
 * Edits that stand or fall together.
 *
 * @param label what it changes
 * @param opcodes those whose class it may change
 */
record Proposal(Cause cause, String label, List<Edit> edits, List<Compared> opcodes) {
    /** With InstRW for some opcodes that it would be wrong for. */
    Proposal with(List<Edit.InstRw> exceptions) {
        return new Proposal(
                cause,
                label,
                Stream.<Edit>concat(edits.stream(), exceptions.stream()).toList(),
                opcodes);
    }

    /** Whether it changes the resources or the settings of the machine. */
    boolean isOfCore() {
        return cause == Cause.RESOURCE || cause == Cause.PARAMETER;
    }
}
