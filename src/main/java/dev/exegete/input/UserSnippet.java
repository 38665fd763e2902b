package dev.exegete.input;

import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Machine code that a user wants timed.
 *
 * @param name the file, with the region if it has any; or a block's hex
 * @param line a block's line in its file
 * @param annotations with the file's own data added as mappings
 */
public record UserSnippet(
        String name, @Nullable Integer line, Bytes code, List<UserCode.Reference> references, Annotations annotations) {
    /** The same snippets, with a number after each name that has come before, so that no result replaces another. */
    public static List<UserSnippet> namedApart(List<UserSnippet> sources) {
        Map<String, Integer> seen = new HashMap<>();
        List<UserSnippet> named = new ArrayList<>();
        for (UserSnippet each : sources) {
            int count = seen.merge(each.name, 1, Integer::sum);
            String name = count == 1 ? each.name : each.name + " (" + count + ")";
            named.add(new UserSnippet(name, each.line, each.code, each.references, each.annotations));
        }
        return named;
    }
}
