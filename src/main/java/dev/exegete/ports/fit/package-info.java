/**
 * Chooses experiments, and explains their times: as a port map in {@link MapInference}, and as each opcode's uops, ports and
 * intervals in {@link UsageInference}.
 */
@NullMarked
package dev.exegete.ports.fit;

import org.jspecify.annotations.NullMarked;
