package dev.exegete.llvm;

import java.util.List;

/**
 * What an ELF file says of itself.
 *
 * @param architecture LLVM's name for it
 * @param relocations those of its code and data, if it is an object file
 * @param slots those of a linked file
 */
public record ElfTables(
        String architecture,
        boolean relocatable,
        List<Section> sections,
        List<Symbol> symbols,
        List<ObjectCode.Relocation> relocations,
        List<Slot> slots) {
    /** An entry of the global offset table, and what the dynamic linker puts there: an address, unless it names an import. */
    public record Slot(long address, long target, String imported) {}
    /** One that occupies memory. Its offset in the file is negative if it holds only zeros. */
    public record Section(
            int index, String name, long address, long offset, long size, boolean executable, boolean writable) {
        public boolean holds(long place) {
            return place >= address && place - address < size;
        }
    }

    /** Its section is -1 if it is not defined. */
    public record Symbol(String name, int section, long value, long size, int type) {
        private static final int FUNCTION = 2;
        private static final int IFUNC = 10;

        public boolean isFunction() {
            return type == FUNCTION || isResolver();
        }

        /** Whether its code only picks, at load time, the function that calls of it lead to. */
        public boolean isResolver() {
            return type == IFUNC;
        }

        /** Whether it is a label of no type, as hand-written assembly has for its functions. */
        public boolean isLabel() {
            return type == 0;
        }
    }
}
