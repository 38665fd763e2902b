package dev.exegete.binary;

import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Magic;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Says what a file is that holds no code which can be read, and what to do. */
final class UnreadFiles {
    private static final String WITHOUT_LTO = "pass the linked program, or build the object without ";
    private static final String UNPACK = "; unpack it, and pass the file within";

    static final String GCC_LTO = "an LTO object of GCC, which holds no machine code; " + WITHOUT_LTO + "-flto";
    static final String DEBUG_ONLY = "a file of debug information, without the code; pass the program itself";

    static final String UNKNOWN =
            "neither text nor an ELF, COFF or Mach-O file; pass an object, a program, an archive or assembly";

    /** A zero and another control character, which text has only as UTF-16, behind its byte-order mark. */
    private static final Pattern BINARY =
            Pattern.compile("(?!\\xff\\xfe|\\xfe\\xff)(?=.*\\x00).*[\\x01-\\x06\\x0e-\\x1a]", Pattern.DOTALL);

    /** A kind that LLVM does not know, by a pattern for its first bytes. */
    private record Signature(Pattern start, String what) {
        Signature(String start, String what) {
            this(Pattern.compile(start, Pattern.DOTALL), what);
        }
    }

    private static final List<Signature> SIGNATURES = List.of(
            new Signature(
                    "PERFILE2|2ELIFREP",
                    "a perf recording; pass the output of 'perf annotate --stdio', or run the program under 'exegete profile'"),
            new Signature("\\x1f\\x8b", "compressed with gzip" + UNPACK),
            new Signature("\\xfd7zXZ\\x00", "compressed with xz" + UNPACK),
            new Signature("\\x28\\xb5\\x2f\\xfd", "compressed with zstd" + UNPACK),
            new Signature("BZh\\d1AY&SY", "compressed with bzip2" + UNPACK),
            new Signature("\\x04\\x22\\x4d\\x18", "compressed with lz4" + UNPACK),
            new Signature("PK\\x03\\x04", "a zip file, such as a jar, a wheel or an APK" + UNPACK),
            new Signature("7z\\xbc\\xaf", "a 7-Zip archive" + UNPACK),
            new Signature(".{257}ustar[ \\x00]{1,2}[0\\x00]", "a tar archive" + UNPACK),
            new Signature("!<arch>\ndebian-binary", "a Debian package" + UNPACK),
            new Signature("\\xed\\xab\\xee\\xdb", "an RPM package" + UNPACK),
            new Signature(
                    "\\xca\\xfe\\xba\\xbe.{2}\\x00[\\x2d-\\xff]",
                    "a Java class, which holds no machine code; pass a listing of what the JIT compiler makes of it"),
            new Signature("dex\n\\d{3}\\x00", "Android bytecode; pass a native library of the app"),
            new Signature(
                    "go object |!<arch>\n__\\.PKGDEF",
                    "a Go object; pass the linked program, or the output of 'go build -gcflags=-S'"),
            new Signature(
                    ":\\p{XDigit}{10,}\r?\n|S0\\p{XDigit}{8,}\r?\n|UF2\nWQ]\\x9e",
                    "a firmware image, which does not say where its functions are; pass the ELF file that it was made from"));

    private UnreadFiles() {}

    /** What completes "it is", unless these first bytes may be those of text or of a binary that is read. */
    static Optional<String> of(Bytes head, Magic magic) {
        String start = new String(head.toArray(), StandardCharsets.ISO_8859_1);
        return SIGNATURES.stream()
                .filter(signature -> signature.start.matcher(start).lookingAt())
                .map(Signature::what)
                .findFirst()
                .or(() -> of(magic))
                .or(() -> Optional.of(UNKNOWN)
                        .filter(_ ->
                                magic == Magic.UNKNOWN && BINARY.matcher(start).lookingAt()));
    }

    static Optional<String> of(Magic magic) {
        return Optional.ofNullable(
                switch (magic) {
                    case OBJECT, ARCHIVE, UNIVERSAL, UNKNOWN -> null;
                    case BITCODE ->
                        "LLVM bitcode, as an LTO object is, and holds no machine code; " + WITHOUT_LTO + "-flto";
                    case LTCG_OBJECT -> "an LTCG object of MSVC, which holds no machine code; " + WITHOUT_LTO + "/GL";
                    case CORE -> "a core dump; pass the program or the library that it is of";
                    case PDB -> "a PDB file, which holds only debug information; pass the .exe, .dll or .obj";
                    case DSYM -> DEBUG_ONLY;
                    case STUBS -> "an import library, which only names functions; pass the library that has their code";
                    case WASM ->
                        "WebAssembly, which no CPU runs as it is; pass a native build, or what a runtime compiles of it";
                    case IBM_OBJECT ->
                        "an object for AIX or z/OS, which is not read; pass an ELF build for the same CPU";
                    case GPU_CODE -> "code for a GPU; pass the object that has the CPU's code";
                    case PRECOMPILED_HEADER -> "a precompiled header; pass an object that is built with it";
                });
    }
}
