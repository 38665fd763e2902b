package dev.exegete.modelgen;

import dev.exegete.findings.OpcodeCounts;
import dev.exegete.format.Rows;
import dev.exegete.llvm.Llvm;
import dev.exegete.tablegen.ModelWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A model as TableGen.
 *
 * @param evidence the model's, with what the text gives each opcode in two more columns
 */
public record ModelTd(String text, Rows evidence) {
    private static final List<String> COLUMNS = List.of("model_td_is_class", "model_td");

    /** {@code programs} say which opcodes are common; without any, this machine's own do. */
    public static ModelTd of(ModelBuilder.Built built, Llvm base, List<Path> programs) {
        ModelWriter.Written written = ModelWriter.of(
                built.model(), base, OpcodeCounts.of(base, programs).shares(), built.integerLoads());
        List<List<String>> rows = new ArrayList<>();
        for (List<String> row : built.evidence().cells()) {
            ModelWriter.Given given = written.given().get(row.getFirst());
            rows.add(joined(
                    row, given == null ? List.of("", "") : List.of(String.valueOf(given.exact()), given.spelling())));
        }
        return new ModelTd(written.text(), new Rows(joined(built.evidence().heading(), COLUMNS), rows));
    }

    private static List<String> joined(List<String> first, List<String> last) {
        return Stream.concat(first.stream(), last.stream()).toList();
    }
}
