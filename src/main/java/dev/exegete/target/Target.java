package dev.exegete.target;

/** The roles of one instruction set. */
public record Target(
        Templates templates,
        Helpers helpers,
        Frames frames,
        Primitives primitives,
        Abi abi,
        Syntax syntax,
        UserCode userCode) {}
