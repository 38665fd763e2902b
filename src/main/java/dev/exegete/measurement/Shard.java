package dev.exegete.measurement;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.exegete.failure.BadInputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Share {@code index} of {@code count}, counted from 1. Opcodes are dealt out in turn, so shares take about as long. */
public record Shard(int index, int count) {
    private static final Pattern SPELLING = Pattern.compile("(\\d{1,9})/(\\d{1,9})");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Shard parse(String text) {
        Matcher parts = SPELLING.matcher(text);
        if (parts.matches()) {
            Shard shard = new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
            if (shard.index >= 1 && shard.index <= shard.count) {
                return shard;
            }
        }
        throw new BadInputException("bad shard '" + text + "': write I/N, with I from 1 to N");
    }

    /** The shares that the given ones were cut from, and that are not among them. */
    public static List<Shard> absent(List<Shard> given) {
        return given.stream()
                .map(Shard::count)
                .distinct()
                .flatMap(count -> IntStream.rangeClosed(1, count).mapToObj(index -> new Shard(index, count)))
                .filter(shard -> !given.contains(shard))
                .toList();
    }

    public boolean holds(int opcode) {
        return opcode % count == index - 1;
    }

    @JsonValue
    @Override
    public String toString() {
        return index + "/" + count;
    }
}
