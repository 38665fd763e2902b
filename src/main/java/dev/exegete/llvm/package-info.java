/** The only package that talks to LLVM, through the bridge process in {@code src/main/cpp}. It holds no policy. */
@NullMarked
package dev.exegete.llvm;

import org.jspecify.annotations.NullMarked;
