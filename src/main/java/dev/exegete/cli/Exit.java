package dev.exegete.cli;

/** The exit codes. */
final class Exit {
    static final int DONE = 0;
    static final int NOT_MEASURED = 1;
    static final int BAD_INPUT = 2;
    static final int ENVIRONMENT = 3;

    /** A bug in Exegete; the number is that of {@code sysexits.h}. */
    static final int INTERNAL = 70;

    private Exit() {}
}
