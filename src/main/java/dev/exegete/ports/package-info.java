/** Infers uops, ports and resource intervals from how instructions slow each other, by joining its three sub-packages. */
@NullMarked
package dev.exegete.ports;

import org.jspecify.annotations.NullMarked;
