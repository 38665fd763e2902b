package dev.exegete.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.exegete.failure.BadInputException;
import dev.exegete.scheduling.GeneratedModel;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The files in a model's folder, and the one that {@code --model} loads. */
public final class ModelFile {
    public static final String NAME = "model.json";
    public static final String WHOLE = "model.td";
    public static final String PATCH = "patch.td";
    public static final String EVIDENCE = "evidence.csv";
    public static final String PAGE = "check.html";

    /** Twenty times that of the largest instruction set. */
    private static final int MOST_BYTES = 32 << 20;

    private record Version(int format) {}

    private ModelFile() {}

    public static List<Path> allIn(Path folder) {
        return Stream.of(NAME, WHOLE, PATCH, EVIDENCE, PAGE)
                .map(folder::resolve)
                .toList();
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
            String cause = e.getCause() instanceof IllegalArgumentException wrong
                    ? String.valueOf(wrong.getMessage())
                    : Json.cause(e);
            throw new BadInputException("it is not a whole model: " + Rows.plain(cause)).at(file.toString());
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }

    private static <T> T parse(Path file, Class<T> type) throws IOException {
        try (Reader in = TextInput.reader(Files.newInputStream(file), MOST_BYTES)) {
            return Optional.ofNullable(Json.MAPPER.readValue(in, type))
                    .orElseThrow(() -> new BadInputException("it is empty").at(file.toString()));
        }
    }
}
