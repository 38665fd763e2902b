/** The command line. Only this package prints or exits: data on stdout, the rest on stderr. */
@NullMarked
package dev.exegete.cli;

import org.jspecify.annotations.NullMarked;
