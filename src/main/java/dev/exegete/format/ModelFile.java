package dev.exegete.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.exegete.failure.BadInputException;
import dev.exegete.scheduling.GeneratedModel;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The file in a model's folder that {@code --model} loads. */
public final class ModelFile {
    public static final String NAME = "model.json";

    /** Twenty times that of the largest instruction set. */
    private static final int MOST_BYTES = 32 << 20;

    private record Version(int format) {}

    private ModelFile() {}

    /** From a folder, or from the file itself. */
    public static GeneratedModel read(Path folder) {
        Path file = Files.isRegularFile(folder) ? folder : folder.resolve(NAME);
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw new BadInputException("a model has " + (MOST_BYTES >> 20) + " MiB at most").at(file.toString());
            }
            int format = parse(file, Version.class).format();
            if (format != GeneratedModel.FORMAT) {
                throw new BadInputException(
                                format > GeneratedModel.FORMAT
                                        ? "it has format " + format + ", which needs a later Exegete"
                                        : "it is not a model; 'exegete model' writes one")
                        .at(file.toString());
            }
            return parse(file, GeneratedModel.class);
        } catch (JsonProcessingException e) {
            throw new BadInputException("it is not a whole model: "
                            + Rows.plain(
                                    e.getCause() instanceof IllegalArgumentException wrong
                                            ? String.valueOf(wrong.getMessage())
                                            : Json.cause(e)))
                    .at(file.toString());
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

    public static void write(Path folder, GeneratedModel model) {
        OutputFile.write(folder.resolve(NAME), out -> Json.write(model, out));
    }
}
