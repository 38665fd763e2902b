package dev.exegete.llvm;

import java.util.Collection;

/** A register. Each {@link Llvm} has one instance per register, so they compare by identity. */
public final class Register implements Operand {
    /** Fills a register operand that is not used, such as the index of a plain address. */
    public static final Register NONE = new Register(0, "%noreg", new int[0]);

    private final int id;
    private final String name;
    private final int[] units;

    Register(int id, String name, int[] units) {
        this.id = id;
        this.name = name;
        this.units = units;
    }

    /** State that the hardware renames by itself but LLVM has no name for. It overlaps nothing else. */
    public static Register unnamed(String name) {
        return new Register(-1, name, new int[0]);
    }

    int id() {
        return id;
    }

    /** LLVM's name, such as {@code R8D}. */
    public String name() {
        return name;
    }

    /** Whether the two share storage, as AL and RAX do. */
    public boolean overlaps(Register other) {
        for (int unit : units) {
            for (int otherUnit : other.units) {
                if (unit == otherUnit) {
                    return true;
                }
            }
        }
        return this == other;
    }

    public boolean overlapsAny(Collection<Register> others) {
        for (Register other : others) {
            if (overlaps(other)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return name;
    }
}
