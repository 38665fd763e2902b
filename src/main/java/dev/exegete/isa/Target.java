package dev.exegete.isa;

import dev.exegete.semantics.Semantics;
import java.util.Optional;

/** The roles of one instruction set. Without the optional ones, a model has less to go by, and loops run as snippets do. */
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
        Optional<LoopCode> loopCode) {}
