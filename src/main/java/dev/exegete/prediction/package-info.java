/** Predicts code, on LLVM's own model or on a generated one. Nothing here measures. */
@NullMarked
package dev.exegete.prediction;

import org.jspecify.annotations.NullMarked;
