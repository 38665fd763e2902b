package dev.exegete.binary;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names the kinds of text that people have in hand and that hold no code which can be read, and says what to pass instead. */
public final class UnreadText {
    /** A line that gives a kind away. */
    private record Kind(Pattern line, String what) {
        Kind(String line, String what) {
            this(Pattern.compile(line), what);
        }
    }

    private static final String PERF =
            "; pass what 'perf annotate --stdio' prints or the binary, or run the program under 'exegete profile'";

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "target (datalayout|triple) = \".*|define .*@.*\\(.*\\{",
                    "LLVM IR; compile it with 'clang -O2 -c' or llc, and pass the result"),
            new Kind(
                    "# (Overhead|Children) .*|# Samples: .* of events? .*",
                    "the output of perf report, which has no instructions" + PERF),
            new Kind(
                    "\\S.* \\d+(/\\d+)? +(\\[\\d+\\] +)?\\d+\\.\\d{6,9}: .*:.*",
                    "the output of perf script, which has no instructions" + PERF),
            new Kind(
                    "Samples: .* of events? .*",
                    "an annotation of perf's with few addresses; make it with --stdio, not --stdio2"),
            new Kind("Performance counter stats for .*", "the output of perf stat, which has no instructions" + PERF),
            new Kind(
                    ".*:\\s+file format .*",
                    "output of objdump with no line that has an address and an instruction; list with -dr alone, or pass the binary"),
            new Kind(
                    "\\.type\\s[^\"]*(::|\\().*",
                    "assembly whose directives have demangled names; pass it as the compiler wrote it"),
            new Kind("Iterations: +\\d+", "a report of llvm-mca; pass the assembly that it was made from"),
            new Kind(
                    "\\{\\s*\"exegete.*|\\{\"format\".*",
                    "a RUN file; 'exegete export' shows it, and --baseline compares with it"),
            new Kind("(?i)<!doctype html.*|<html\\b.*", "a web page; save the assembly on it as plain text"),
            new Kind("\\{\\\\rtf.*", "rich text; save it as plain text"),
            new Kind("\\.version \\d.*|\\.target sm_.*", "PTX, which is for a GPU; only code for a CPU is read"),
            new Kind("\\(module\\b.*|\\.functype\\s.*", "WebAssembly; compile it for a CPU, and pass the result"),
            new Kind("Compiled from \".*\"", "Java bytecode; only machine code is read"),
            new Kind("\\|.*\\|\\s+PROC\\b.*", "a listing of MSVC for Arm; pass the object file"),
            new Kind(
                    "(TEXT\\s.*\\(SB\\),.*|(PCDATA|FUNCDATA)\\s+\\$\\d.*)",
                    "assembly in Go's syntax, without its bytes; pass all that 'go build -gcflags=-S' prints, or the binary"),
            new Kind(
                    "(?i)(section|segment)\\s+\\.text\\b.*|\\[?bits\\s+(32|64)\\]?|default\\s+rel|%(macro|define|include)\\s.*",
                    "assembly for NASM; assemble it with 'nasm -f elf64', and pass the object file"),
            new Kind("package \\w+|func .*\\{", "Go source; pass what 'go build -gcflags=-S' prints, or the binary"),
            new Kind(
                    "(pub )?(unsafe )?fn \\w+.*\\{.*",
                    "Rust source; pass what 'rustc -O --emit asm' writes, or the binary"),
            new Kind(
                    "using System.*;",
                    "C# source; run it with DOTNET_JitDisasm set to a method's name, and pass what that prints"),
            new Kind("def \\w+\\(.*:|#!/.*", "a script; only machine code is read"),
            new Kind(
                    "(for|while) ?\\(.*\\).*|return\\b.*;|[^#/].*\\w\\([^;]*\\)\\s*\\{.*;.*\\}|[A-Za-z_][\\w:<>*& ]*[ *&]\\w+\\([^;]*\\)\\s*\\{.*",
                    "source in C or a language like it; compile it, as with 'cc -O2 -g -c', and pass the object file"),
            new Kind(
                    "# ?(include\\s*[<\"]|define\\s+\\w).*",
                    "source for the C preprocessor; compile it with 'cc -c', and pass the object file"));

    /** A kind shows early, and in a short line. */
    private static final int LINES = 2000;

    private static final int LONGEST = 400;

    private UnreadText() {}

    /** For a text that did not assemble: a sentence that starts with "it is". */
    public static Optional<String> explain(List<String> lines) {
        List<String> first = lines.stream()
                .limit(LINES)
                .map(line -> line.substring(0, Math.min(line.length(), LONGEST)).strip())
                .toList();
        return KINDS.stream()
                .filter(kind -> first.stream().anyMatch(kind.line().asMatchPredicate()))
                .findFirst()
                .map(kind -> "it is " + kind.what());
    }

    /** Whether it is a tool's listing, which only {@code loops} reads. */
    public static boolean isListing(List<String> lines) {
        return !(TextReader.of(lines) instanceof GnuAssembly);
    }
}
