package dev.exegete.llvm;

import java.nio.file.Path;

/**
 * A member of an archive, a slice of a universal file, or a whole file.
 *
 * @param member its name in an archive, or else empty
 * @param file where its bytes are, which for a thin archive is another file
 */
public record FilePart(String member, Path file, long offset, long size, Magic magic) {}
