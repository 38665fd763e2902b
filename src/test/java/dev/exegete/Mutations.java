package dev.exegete;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Seeded damage to the sample files that {@code bench/fuzz.sh} also starts from. */
public final class Mutations {
    private static final Pattern TOKEN = Pattern.compile("\"[^\"\\n]*\"|[\\w.]+|\\s+|(?s:.)");
    private static final List<String> STRANGERS =
            List.of("", "null", "-1", "1e999", "0x", "\"", "'", "[]", "{}", ",", "\n", "\t");

    private Mutations() {}

    /** A sample from the folder of that name, with a few of its tokens replaced, dropped or doubled. */
    public static String of(String corpus, long seed) {
        Random random = new Random(seed);
        try (Stream<Path> files = Files.list(Path.of("src/test/corpus", corpus))) {
            List<Path> samples = files.sorted().toList();
            String[] tokens = TOKEN.matcher(Files.readString(samples.get(random.nextInt(samples.size()))))
                    .results()
                    .map(MatchResult::group)
                    .toArray(String[]::new);
            for (int edits = random.nextInt(4); edits > 0; edits--) {
                int at = random.nextInt(tokens.length);
                String other = random.nextBoolean()
                        ? tokens[random.nextInt(tokens.length)]
                        : STRANGERS.get(random.nextInt(STRANGERS.size()));
                tokens[at] = random.nextBoolean() ? other : tokens[at] + other;
            }
            return String.join("", tokens);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
