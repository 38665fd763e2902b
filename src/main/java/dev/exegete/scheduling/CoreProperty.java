package dev.exegete.scheduling;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.util.Locale;

/** Something that holds of a core as a whole. A property that is had or lacked is 1 or 0. */
public enum CoreProperty {
    DISPATCH_WIDTH("slots a cycle"),
    RETIRE_WIDTH("slots a cycle"),
    REORDER_BUFFER("entries"),
    /** The one that integer instructions wait in, where a core has several. */
    SCHEDULER("entries"),
    LOAD_QUEUE("entries"),
    STORE_QUEUE("entries"),
    LOAD_LATENCY("cycles"),
    /** From the data of a store to the result of a load of it, in general registers. */
    STORE_FORWARDING("cycles"),
    VECTOR_STORE_FORWARDING("cycles"),
    /** The same where the load is wider than the store. */
    FAILED_FORWARDING("cycles"),
    /** The rate of a chain of moves; zero if each takes a cycle. */
    MOVE_ELIMINATION("moves a cycle"),
    /** Whether a move of a register to itself is eliminated too. */
    SELF_MOVE_ELIMINATION(""),
    ZERO_IDIOMS(""),
    DEPENDENCY_BREAKING(""),
    /** Whether a comparison and the branch after it take one slot. */
    COMPARE_FUSION(""),
    ARITHMETIC_FUSION(""),
    /** Whether pushes and pops move the stack pointer without waiting for each other. */
    STACK_ENGINE(""),
    /** What it costs to name the stack pointer after a push or a pop. */
    STACK_SYNCHRONISATION("slots"),
    MISPREDICT_PENALTY("cycles");

    private final String unit;

    CoreProperty(String unit) {
        this.unit = unit;
    }

    /** Such as "224 entries" or "yes". */
    public String spell(double value) {
        String answer = value > 0 ? "yes" : "no";
        return unit.isEmpty()
                ? answer
                : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString() + " " + unit;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
