package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Fixtures;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class NamePatternsTest {
    @Test
    void patternsMatchTheirNamesAndNoOthers() {
        List<String> all = Fixtures.WIDE.tables().opcodeNames().stream()
                .filter(name -> name.startsWith("VPA") || name.startsWith("AD"))
                .toList();
        Random random = new Random(0);
        for (double share : List.of(0.01, 0.5, 0.99)) {
            List<String> chosen = new ArrayList<>(all);
            chosen.removeIf(_ -> random.nextDouble() >= share);
            Pattern any = Pattern.compile(String.join("|", NamePatterns.of(chosen)));
            assertThat(all.stream()
                            .filter(name -> any.matcher(name).lookingAt())
                            .toList())
                    .isEqualTo(chosen);
        }
    }
}
