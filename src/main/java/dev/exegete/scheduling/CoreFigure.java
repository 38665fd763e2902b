package dev.exegete.scheduling;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one property of a core.
 *
 * @param value missing if it is unknown
 * @param evidence where the value comes from, or why there is none
 */
public record CoreFigure(CoreProperty property, @Nullable Double value, String evidence) {
    public static final int LARGEST = 10_000;

    private static final String OF_BASE = "not measured: the base's";

    public CoreFigure {
        requireNonNull(property, "property");
        requireNonNull(evidence, "evidence");
        if (value != null && !(value >= 0 && value <= LARGEST)) {
            throw new IllegalArgumentException(property + " must be from 0 to " + LARGEST);
        }
    }

    /** One that a generated model takes from LLVM's. */
    public static CoreFigure ofBase(CoreProperty property, int value) {
        return new CoreFigure(property, (double) value, OF_BASE);
    }

    @JsonIgnore
    public boolean isOfBase() {
        return evidence.equals(OF_BASE);
    }

    public static OptionalDouble find(List<CoreFigure> figures, CoreProperty property) {
        return figures.stream()
                .filter(figure -> figure.property == property)
                .flatMap(figure -> Stream.ofNullable(figure.value))
                .mapToDouble(value -> value)
                .findFirst();
    }

    public String spelling() {
        return value == null ? "unknown" : property.spell(value);
    }

    /** A property as a whole number; zero if it is not among them. */
    public static int whole(List<CoreFigure> figures, CoreProperty property) {
        return (int) Math.round(find(figures, property).orElse(0));
    }
}
