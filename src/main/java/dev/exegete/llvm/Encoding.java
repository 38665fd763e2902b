package dev.exegete.llvm;

/** What LLVM made of an {@link Inst}. */
public sealed interface Encoding {
    record Encoded(Bytes bytes, String text) implements Encoding {}

    record Refused(String reason) implements Encoding {}
}
