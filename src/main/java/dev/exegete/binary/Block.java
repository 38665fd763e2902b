package dev.exegete.binary;

import dev.exegete.llvm.Branch;
import java.util.Optional;

/** Code that runs as one, between two offsets of its function, and the branch that ends it if any does. Calls do not end it. */
public record Block(int start, int end, Optional<Branch> branch) {}
