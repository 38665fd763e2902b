package dev.exegete.prediction;

import dev.exegete.llvm.Bytes;

/** Says what code would cost, without running it. Thread-safe. */
public interface Predictor {
    /** Whether it knows the CPU at all. */
    boolean hasModel();

    /** For code that repeats without end. */
    Prediction predict(Bytes code);

    /** The same where more is known of how it runs. */
    default Prediction predict(Bytes code, Course course) {
        return predict(code);
    }
}
