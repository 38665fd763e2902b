/** LLVM's scheduling model as plain records. */
@NullMarked
package dev.exegete.scheduling;

import org.jspecify.annotations.NullMarked;
