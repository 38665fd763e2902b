/** Holds measurements against LLVM's scheduling model, and proves the changes that they ask for. */
@NullMarked
package dev.exegete.analysis;

import org.jspecify.annotations.NullMarked;
