/** LLVM's scheduling model as plain records. */
@NullMarked
package dev.exegete.model;

import org.jspecify.annotations.NullMarked;
