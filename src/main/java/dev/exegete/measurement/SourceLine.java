package dev.exegete.measurement;

import java.util.List;

/**
 * A place in a program's source.
 *
 * @param inlined the functions that it was inlined from, the innermost first
 */
public record SourceLine(String file, int line, List<String> inlined) {}
