package dev.exegete.target;

/** The few operations from which the harness is written, as assembly text. They use no stack. */
public interface Primitives {
    /** Three 64-bit registers of the target's choosing. */
    enum Temp {
        A,
        B,
        C
    }

    String constant(Temp to, long value);

    String load(Temp to, Temp base, int offset);

    String store(Temp from, Temp base, int offset);

    String add(Temp to, int amount);

    String add(Temp to, Temp amount);

    String subtract(Temp from, Temp amount);

    String jump(String label);

    String jumpIfPositive(Temp value, String label);

    String jumpTo(Temp address);

    /** Makes the call whose number and six arguments B points at. The result is in A; B and C are lost. */
    String systemCall();

    /** Waits for earlier instructions, reads a clock of constant rate into A, and holds back later ones. */
    String readClock();

    /** Waits until earlier stores have reached the cache. */
    String drainStores();

    /** At the start of a signal handler, puts the signal in A, the siginfo in B and the ucontext in C. */
    String signalArguments();

    /** A name for what {@link #readClock} reads. */
    String clockName();
}
