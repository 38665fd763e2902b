package dev.exegete.prediction;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What LLVM's MCA simulator expects of some code: cycles per pass, or why it has no answer. */
public record Prediction(@Nullable Double cycles, List<String> notes) {
    static Prediction none(String why) {
        return new Prediction(null, List.of("no prediction: " + why));
    }
}
