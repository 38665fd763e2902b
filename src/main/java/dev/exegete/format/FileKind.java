package dev.exegete.format;

import dev.exegete.failure.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an output holds. A file is known by how it starts, so that one of a later format, or a damaged one, counts too. */
public enum FileKind {
    RUN("a RUN file", "\\A\\{\"format\":.*\"command\":"),
    RECORDS("llvm-exegesis records", "^mode: +(latency|inverse_throughput|uops)\\b"),
    CLUSTERS("a list of clusters", "\\Acluster_id,"),
    OBJECT("an object file", "\\A\\x7fELF.{12}(\\x01\\x00|\\x00\\x01)"),
    PAGE("a page", "\\A<!DOCTYPE html>.*<title>(Exegete|llvm-exegesis)"),
    TABLEGEN("a patch", "\\A// (Patch|Drafts) for "),
    ACCEPTED("a list of accepted mismatches", "^\\w[^#\\n]*# measured [^\\n]*, model "),
    /** Any of its views may come first. */
    MCA_REPORT(
            "a report of llvm-mca",
            "\\A(\\{\\s*\"CodeRegions\"|\\[\\d+] Code Region|Iterations:|Instruction Info:|Resources:|Timeline view:"
                    + "|Cycles with backpressure|No resource or data|Dynamic Dispatch|Schedulers -|Retire Control|Register File)"),
    CHECKUP("a checkup", "\\A\\{\\s*\"checkup\"\\s*:"),
    /** The folder of {@link ModelFile}. */
    MODEL("a model", "\\A\\{\"format\":\\d+,\"triple\":"),
    /** A folder with the files of a patch. */
    PATCH("a patch", "\\A// Patch for "),
    /** A folder of kept programs, each under a new name. */
    PROGRAMS("a program", "\\A\\x7fELF");

    private static final int START_BYTES = 4096;

    private final String words;
    private final String start;

    FileKind(String words, String start) {
        this.words = words;
        this.start = start;
    }

    /** Refuses to let an output of this kind replace a file of another. */
    public void checkMayReplace(Path file) {
        if (!OutputFile.holdsData(file)) {
            return;
        }
        String text = startOf(file);
        if (!begins(text)) {
            String other = Stream.of(values())
                    .filter(kind -> kind.begins(text))
                    .map(kind -> kind.words)
                    .findFirst()
                    .orElse("a file of another kind");
            throw new BadInputException(
                    "the output " + file + " would replace " + other + "; name another, or remove it first");
        }
    }

    private boolean begins(String text) {
        return Pattern.compile(start, Pattern.MULTILINE | Pattern.DOTALL)
                .matcher(text)
                .find();
    }

    private static String startOf(Path file) {
        try (InputStream stored = Files.newInputStream(file);
                InputStream in = Compression.unpacked(stored)) {
            return TextInput.reader(new ByteArrayInputStream(in.readNBytes(START_BYTES)))
                    .readAllAsString()
                    .strip();
        } catch (IOException e) {
            return "";
        }
    }
}
