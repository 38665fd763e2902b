/** Infers uops, ports and resource intervals from how instructions slow each other. Only {@link dev.exegete.ports.TimedCore} knows how an experiment becomes code; all else sees a {@link dev.exegete.ports.Core}. */
@NullMarked
package dev.exegete.ports;

import org.jspecify.annotations.NullMarked;
