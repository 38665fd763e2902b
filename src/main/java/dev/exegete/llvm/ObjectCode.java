package dev.exegete.llvm;

import java.util.List;

/** What the assembler produced: the sections that occupy memory, and the references left to fill in. */
public record ObjectCode(List<Section> sections, List<Relocation> relocations) {

    /** A section. Its content is empty when it holds only zeros. */
    public record Section(int index, String name, boolean executable, long size, Bytes content) {}

    /**
     * A reference from {@code offset} in one section to a symbol.
     *
     * @param type the ELF relocation type
     * @param symbolSection where the symbol is defined, or -1 if it is not
     */
    public record Relocation(
            int section, int offset, int type, long addend, String symbol, int symbolSection, long symbolOffset) {}

    /** The code, for input that has only one section of it. */
    public Bytes text() {
        return Bytes.join(sections.stream()
                .filter(Section::executable)
                .map(Section::content)
                .toList());
    }
}
