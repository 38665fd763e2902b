/** Builds snippets into a small static program, and speaks that program's protocol. <p>The program is an interpreter: it reads a script from stdin, runs it, writes the results to stdout, and waits for the next. A script makes system calls and runs timed kernels, so every decision stays on the Java side. */
@NullMarked
package dev.exegete.harness;

import org.jspecify.annotations.NullMarked;
