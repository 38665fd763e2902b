package dev.exegete.isa;

/**
 * The few operations from which the harness is written, as assembly text. They use no stack. Memory holds 64-bit words
 * in the target's byte order, of which a 32-bit target loads and stores the low half.
 */
public interface Primitives {
    /** Three general registers of the target's choosing. */
    enum Temp {
        A,
        B,
        C
    }

    /** A 32-bit target takes the low half of the value. */
    String constant(Temp to, long value);

    String load(Temp to, Temp base, int offset);

    String store(Temp from, Temp base, int offset);

    String add(Temp to, int amount);

    String add(Temp to, Temp amount);

    String subtract(Temp from, Temp amount);

    String jump(String label);

    String jumpIfPositive(Temp value, String label);

    String jumpTo(Temp address);

    /** Makes the call whose number and six arguments B points at. The result, or minus an errno, is in A; B and C are lost. */
    String systemCall();

    /** Waits for earlier instructions, reads a clock of constant rate into A, and holds back later ones. */
    String readClock();

    /** Waits until earlier stores have reached the cache. */
    String drainStores();

    /** At the start of a signal handler, puts the signal in A, the siginfo in B and the ucontext in C. The siginfo has its code at offset 8. */
    String signalArguments();

    /** A name for what {@link #readClock} reads. */
    String clockName();
}
