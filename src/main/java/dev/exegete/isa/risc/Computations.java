package dev.exegete.isa.risc;

import dev.exegete.semantics.Formula;
import dev.exegete.semantics.Operation;
import java.util.Optional;
import java.util.OptionalInt;

/** What an instruction set's instructions compute and where they go on, which LLVM's tables do not say. */
public interface Computations {
    /** Fills in all but the registers that LLVM lists. */
    void describe(Instance instance, OperationDraft draft);

    /** See {@link Semantics#formula}. */
    Optional<Formula> formula(Instance instance, Operation operation);

    /** The number of the general register that assembly calls so. Empty for one that always reads as zero. */
    OptionalInt general(String name);

    boolean survivesCalls(int register);

    /** What a general register must hold a multiple of. */
    default int alignment(int register) {
        return 1;
    }
}
