package dev.exegete.llvm;

/** What LLVM takes a file for, by its first bytes. {@code binary.cpp} gives these names. */
public enum Magic {
    /** An object, a program or a library, in ELF, COFF or Mach-O. */
    OBJECT,
    ARCHIVE,
    /** Mach-O files or archives for several instruction sets. */
    UNIVERSAL,
    BITCODE,
    /** What MSVC writes with {@code /GL}. */
    LTCG_OBJECT,
    CORE,
    PDB,
    DSYM,
    /** It only names what a library exports. */
    STUBS,
    WASM,
    /** XCOFF or GOFF. */
    IBM_OBJECT,
    GPU_CODE,
    PRECOMPILED_HEADER,
    UNKNOWN
}
