package dev.exegete.target;

import java.util.Optional;

/** The roles of one instruction set. One without the last can run only code that Exegete generates. */
public record Target(
        Forms forms,
        Helpers helpers,
        Frames frames,
        Primitives primitives,
        Abi abi,
        Syntax syntax,
        Optional<UserCode> userCode) {}
