package dev.exegete.failure;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words for error messages. */
public final class Causes {
    private static final int SUGGESTIONS = 3;

    private Causes() {}

    /** The cause of an I/O failure. For the commonest ones the JDK's message is only the file's name. */
    public static String of(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "no such file or folder";
            case AccessDeniedException _ -> "permission denied";
            case FileAlreadyExistsException _ -> "a file of that name is in the way";
            case FileSystemException other when other.getReason() != null -> other.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }

    /** "; did you mean A, B?" for the known names nearest to a misspelt one, or nothing when none is near. */
    public static String nearest(String wrong, Collection<String> known) {
        String wanted = wrong.toLowerCase(Locale.ROOT);
        var distance = new LevenshteinDistance(Math.clamp(wanted.length() / 2, 1, 4));
        NavigableMap<Integer, Set<String>> byDistance = new TreeMap<>();
        for (String name : known) {
            int edits = distance.apply(wanted, name.toLowerCase(Locale.ROOT));
            if (edits >= 0) {
                byDistance.computeIfAbsent(edits, _ -> new LinkedHashSet<>()).add(name);
            }
        }
        if (byDistance.isEmpty()) {
            return "";
        }
        Comparator<String> likeLength = Comparator.comparingInt(name -> Math.abs(name.length() - wanted.length()));
        return byDistance.firstEntry().getValue().stream()
                .sorted(likeLength)
                .limit(SUGGESTIONS)
                .collect(Collectors.joining(", ", "; did you mean ", "?"));
    }
}
