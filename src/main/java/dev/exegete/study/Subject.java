package dev.exegete.study;

import dev.exegete.target.Form;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An opcode that can be run, with its forms.
 *
 * @param selector the line of assembly that it came from, if any
 */
public record Subject(List<Form> forms, @Nullable String selector) {
    public String name() {
        return forms.getFirst().opcode().name();
    }
}
