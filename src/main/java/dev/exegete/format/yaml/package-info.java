/**  llvm-exegesis's benchmark files, read and written. */
@NullMarked
package dev.exegete.format.yaml;

import org.jspecify.annotations.NullMarked;
