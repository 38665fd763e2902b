package dev.exegete.isa;

/** Code that makes a loop meet the data that is worst for it. */
public interface AdverseCode {}
