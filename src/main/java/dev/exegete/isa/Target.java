package dev.exegete.isa;

import dev.exegete.semantics.Semantics;
import java.util.Optional;

/** The roles of one instruction set. Without the optional ones, a model has less to go by, loops run as snippets do, and no program is profiled. */
public record Target(
        Templates templates,
        Helpers helpers,
        Frames frames,
        Primitives primitives,
        Linkage linkage,
        Abi abi,
        Syntax syntax,
        UserCode userCode,
        Semantics semantics,
        Optional<CoreProbes> coreProbes,
        Optional<LoopCode> loopCode,
        Optional<ProgramCode> programCode) {
    /** With the roles that a description of the instruction set does not fill. */
    public Target with(CoreProbes probes, Optional<ProgramCode> programs) {
        return new Target(
                templates,
                helpers,
                frames,
                primitives,
                linkage,
                abi,
                syntax,
                userCode,
                semantics,
                Optional.of(probes),
                loopCode,
                programs);
    }
}
