/** What shared code needs from an instruction set, in small roles. Each sub-package implements them for one. */
@NullMarked
package dev.exegete.isa;

import org.jspecify.annotations.NullMarked;
