package dev.exegete.findings;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.Instruction;
import dev.exegete.llvm.Opcode;

/** Says why no hunk mends a mismatch. */
final class OpenQuestions {
    private OpenQuestions() {}

    static String reason(Instruction ran, Comparison wrong) {
        Comparison.Between path = wrong.path();
        if (wrong.subject().name().startsWith("+")) {
            return "It was timed with a partner, and either of the two may be at fault.";
        }
        if (ran.opcode().is(Opcode.Trait.TRANSFERS_CONTROL)) {
            return "A branch is timed with the front end, which a class cannot describe, and the blocks have none to try it on.";
        }
        if (path != null && path.read() == null) {
            return "LLVM lists no read of this input, so no ReadAdvance can give its path a latency of its own.";
        }
        if (ran.resolution().variant()) {
            return "Its class depends on its operands. An InstRW would hide the other cases, so the model's SchedVar must change by hand.";
        }
        if (Overrides.hasForwarding(ran)) {
            return "Its class takes part in forwarding between particular writes and reads, which an InstRW would lose.";
        }
        return switch (wrong.subject().quantity()) {
            case LATENCY ->
                "No whole latency for each write, with one advance for each read, gives this path without breaking another.";
            case INVERSE_THROUGHPUT ->
                "No whole number of cycles on the model's resources gives this throughput without contradicting its uops or ports.";
            case UOPS -> "This count of uops would break its throughput, or leave its resources without a uop.";
            case PORT -> "On the model's resources, these ports would break its throughput or stall llvm-mca.";
        };
    }
}
