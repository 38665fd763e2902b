package dev.exegete.format;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.exegete.failure.BadInputException;
import dev.exegete.scheduling.GeneratedModel;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The files in a model's folder, and the one that {@code --model} loads. */
public final class ModelFile {
    public static final String NAME = "model.json";
    public static final String WHOLE = "model.td";
    public static final String PATCH = "patch.td";
    public static final String PATCH_MESSAGE = "patch-message.txt";
    public static final String PATCH_TABLES = "patch-tables.s";
    public static final String PATCH_CHAINS = "patch-chains.s";
    public static final String PATCH_EVIDENCE = "patch-evidence.csv";
    public static final String PATCH_QUESTIONS = "patch-questions.csv";
    public static final List<String> PATCH_FILES =
            List.of(PATCH, PATCH_MESSAGE, PATCH_TABLES, PATCH_CHAINS, PATCH_EVIDENCE, PATCH_QUESTIONS);
    public static final String EVIDENCE = "evidence.csv";
    public static final String PAGE = "check.html";

    /** Twenty times that of the largest instruction set. */
    private static final int MOST_BYTES = 32 << 20;

    /** What one element under each key is called. */
    private static final Map<String, String> PARTS =
            Map.of("classes", "class", "resources", "resource", "opcodes", "opcode", "core", "core figure");

    private record Version(int format) {}

    private ModelFile() {}

    public static List<Path> allIn(Path folder) {
        return Stream.concat(Stream.of(NAME, WHOLE, EVIDENCE, PAGE), PATCH_FILES.stream())
                .map(folder::resolve)
                .toList();
    }

    public static List<Path> patchIn(Path folder) {
        return PATCH_FILES.stream().map(folder::resolve).toList();
    }

    /** From a folder, or from the file itself. */
    public static GeneratedModel read(Path folder) {
        OutputFolder.finish(folder);
        Path file = Files.isRegularFile(folder) ? folder : folder.resolve(NAME);
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw new BadInputException("a model has " + (MOST_BYTES >> 20) + " MiB at most").at(file.toString());
            }
            int format = parse(file, Version.class).format();
            if (format != GeneratedModel.FORMAT) {
                String problem = format > GeneratedModel.FORMAT
                        ? "it has format " + format + ", which needs a later Exegete"
                        : "it is not a model; 'exegete model' writes one";
                throw new BadInputException(problem).at(file.toString());
            }
            return parse(file, GeneratedModel.class);
        } catch (JsonProcessingException e) {
            throw new BadInputException("it is not a whole model: " + Rows.plain(cause(e))).at(file.toString());
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }

    /** What is wrong, and in which class, resource or opcode. */
    private static String cause(JsonProcessingException failure) {
        Throwable root = ExceptionUtils.getRootCause(failure);
        if (root instanceof JsonEOFException) {
            return "it is cut off";
        }
        if (root instanceof JsonParseException text) {
            JsonLocation at = text.getLocation();
            return "it is not JSON at line " + at.getLineNr() + ", column " + at.getColumnNr();
        }
        List<String> path = failure instanceof JsonMappingException mapping
                ? mapping.getPath().stream()
                        .map(step -> Objects.toString(step.getFieldName(), Integer.toString(step.getIndex())))
                        .toList()
                : List.of();
        String part = path.size() < 2 ? null : PARTS.get(path.getFirst());
        String within = String.join(".", part == null ? path : path.subList(2, path.size()));
        String problem;
        if (failure instanceof ValueInstantiationException) {
            problem = (within.isEmpty() ? "" : within + ": ") + Json.cause(failure);
        } else {
            problem = (within.isEmpty() ? "it" : within)
                    + (failure instanceof InvalidFormatException wrong
                            ? " cannot be '" + wrong.getValue() + "'"
                            : " is missing, or of the wrong kind or size");
        }
        return part == null ? problem : part + " " + path.get(1) + ": " + problem;
    }

    private static <T> T parse(Path file, Class<T> type) throws IOException {
        try (Reader in = TextInput.reader(Files.newInputStream(file), MOST_BYTES)) {
            return Optional.ofNullable(Json.MAPPER.readValue(in, type))
                    .orElseThrow(() -> new BadInputException("it is empty").at(file.toString()));
        }
    }
}
