package dev.exegete.llvm;

import java.util.List;

/**
 * What an ELF, COFF or Mach-O file says of itself.
 *
 * @param architecture LLVM's name for it
 * @param variant the first part of its triple, which for 32-bit Arm has the version and the profile
 * @param relocations those of its code and data, if it is an object file
 * @param slots those of a linked ELF file
 */
public record ObjectTables(
        Format format,
        String architecture,
        String variant,
        DataModel model,
        boolean relocatable,
        List<Section> sections,
        List<Symbol> symbols,
        List<Relocation> relocations,
        List<Slot> slots) {
    /** In the order of {@code binary.cpp}. */
    public enum Format {
        ELF,
        COFF,
        MACH_O
    }

    /** An entry of the global offset table, and what the dynamic linker puts there: an address, unless it names an import. */
    public record Slot(long address, long target, String imported) {}

    /** One that occupies memory. Its offset in the file is negative if it holds only zeros. */
    public record Section(
            int index, String name, long address, long offset, long size, boolean executable, boolean writable) {
        public boolean holds(long place) {
            return place >= address && place - address < size;
        }
    }

    /**
     * A name, or the nameless start of a function.
     *
     * @param section -1 if it is not defined
     * @param size zero if it is not known
     */
    public record Symbol(String name, int section, long value, long size, Kind kind, boolean global, boolean thumb) {
        /** In the order of {@code binary.cpp}. */
        public enum Kind {
            FUNCTION,
            /** Its code only picks, at load time, the function that calls of it lead to. */
            RESOLVER,
            /** It has no type, as hand-written assembly has for its functions. */
            LABEL,
            OTHER
        }

        public boolean isFunction() {
            return kind == Kind.FUNCTION || isResolver();
        }

        public boolean isResolver() {
            return kind == Kind.RESOLVER;
        }

        public boolean isLabel() {
            return kind == Kind.LABEL;
        }
    }

    /**
     * A reference from an offset in a section.
     *
     * @param type its name, as {@code objdump -r} shows it
     * @param addend zero where the format keeps it in the field itself
     * @param symbol empty if it names only a section
     * @param symbolSection -1 if the symbol is not defined
     */
    public record Relocation(
            int section, long offset, String type, long addend, String symbol, int symbolSection, long symbolValue) {}
}
