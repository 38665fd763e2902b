package dev.exegete.llvm;

import java.util.List;
import java.util.Set;

/**
 * What an ELF file says of itself.
 *
 * @param architecture LLVM's name for it
 * @param relocations those of its code, if it is an object file
 */
public record ElfTables(
        String architecture,
        boolean relocatable,
        List<Section> sections,
        List<Symbol> symbols,
        List<ObjectCode.Relocation> relocations) {
    /** One that occupies memory. Its offset in the file is negative if it holds only zeros. */
    public record Section(
            int index, String name, long address, long offset, long size, boolean executable, boolean writable) {}

    /** Its section is -1 if it is not defined. */
    public record Symbol(String name, int section, long value, long size, int type) {
        private static final Set<Integer> FUNCTIONS = Set.of(2, 10);

        public boolean isFunction() {
            return FUNCTIONS.contains(type);
        }

        /** Whether it is a label of no type, as hand-written assembly has for its functions. */
        public boolean isLabel() {
            return type == 0;
        }
    }
}
