package dev.exegete.binary;

import java.util.List;

/** Reads one kind of text as assembly that LLVM takes. */
interface TextReader {
    /** In the order in which they are asked. The last takes any text. */
    List<TextReader> ALL = List.of(
            new GoCompilerListing(),
            new GoListing(),
            new DotNetListing(),
            new MsvcListing(),
            new Listing(),
            new GnuAssembly());

    static TextReader of(List<String> lines) {
        return ALL.stream()
                .filter(reader -> reader.recognises(lines))
                .findFirst()
                .orElseThrow();
    }

    boolean recognises(List<String> lines);

    /** One for each line. */
    List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target);

    /** The instructions that it shows with their bytes. Any instruction set would assemble those, so they are tried on each. */
    default List<ListedCode.Row> encoded(List<String> lines, CodeFile.Candidate target) {
        return List.of();
    }
}
