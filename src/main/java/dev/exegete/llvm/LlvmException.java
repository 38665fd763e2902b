package dev.exegete.llvm;

import java.util.OptionalInt;

/** LLVM refused a request, or died of it. */
public final class LlvmException extends RuntimeException {
    private final int line;

    LlvmException(String message, int line) {
        super(message);
        this.line = line;
    }

    /** The line of assembly at fault, counted from 1, if one is known. */
    public OptionalInt line() {
        return line > 0 ? OptionalInt.of(line) : OptionalInt.empty();
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
