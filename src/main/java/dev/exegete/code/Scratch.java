package dev.exegete.code;

/** The memory that generated experiments use. It starts as zeros. */
public final class Scratch {
    /** Below 2 GiB, so that 32-bit address forms reach it. */
    public static final long ADDRESS = 0x4000_0000L;

    public static final int SIZE = 1 << 20;

    private Scratch() {}
}
