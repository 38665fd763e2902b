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
    public Target probing(CoreProbes probes) {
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
                programCode);
    }

    public Target profiling(ProgramCode code) {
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
                coreProbes,
                loopCode,
                Optional.of(code));
    }
}
