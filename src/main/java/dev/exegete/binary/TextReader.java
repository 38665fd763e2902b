package dev.exegete.binary;

import java.util.List;
import java.util.stream.Stream;

/** Reads one kind of text as assembly that LLVM takes. */
interface TextReader {
    /** The first that recognises a text. Assembly has no sign of its own. */
    static TextReader of(List<String> lines) {
        return Stream.of(
                        new GoCompilerListing(), new GoListing(), new DotNetListing(), new MsvcListing(), new Listing())
                .filter(reader -> reader.recognises(lines))
                .findFirst()
                .orElseGet(GnuAssembly::new);
    }

    boolean recognises(List<String> lines);

    /** One for each line. */
    List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target);

    /** The instructions that it shows with their bytes. Any instruction set would assemble those, so they are tried on each. */
    default List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        return List.of();
    }
}
