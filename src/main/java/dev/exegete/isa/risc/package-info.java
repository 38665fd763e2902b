/** What the load-store instruction sets share. <p>An instruction set describes its register files, a few idioms of its assembly and what its operands mean, mostly as data; the classes here make every role of a target from that. */
@NullMarked
package dev.exegete.isa.risc;

import org.jspecify.annotations.NullMarked;
