/** Groups mismatches by cause, proves the changes that they ask for, and writes them as a patch. */
@NullMarked
package dev.exegete.findings;

import org.jspecify.annotations.NullMarked;
