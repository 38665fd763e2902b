/** Holds measurements against LLVM's scheduling model. */
@NullMarked
package dev.exegete.analysis;

import org.jspecify.annotations.NullMarked;
