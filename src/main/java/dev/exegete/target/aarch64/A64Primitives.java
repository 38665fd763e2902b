package dev.exegete.target.aarch64;

import dev.exegete.target.Primitives;

/** The harness's operations for AArch64. */
final class A64Primitives implements Primitives {
    /** Builds a constant sixteen bits at a time. */
    static String move(String to, long value) {
        StringBuilder code = new StringBuilder("movz " + to + ", #" + (value & 0xffff));
        for (int shift = 16; shift < Long.SIZE; shift += 16) {
            long part = value >>> shift & 0xffff;
            if (part != 0) {
                code.append("\nmovk ")
                        .append(to)
                        .append(", #")
                        .append(part)
                        .append(", lsl #")
                        .append(shift);
            }
        }
        return code.toString();
    }

    private static String name(Temp temp) {
        return switch (temp) {
            case A -> "x9";
            case B -> "x10";
            case C -> "x11";
        };
    }

    @Override
    public String constant(Temp to, long value) {
        return move(name(to), value);
    }

    @Override
    public String load(Temp to, Temp base, int offset) {
        return "ldr " + name(to) + ", [" + name(base) + ", #" + offset + "]";
    }

    @Override
    public String store(Temp from, Temp base, int offset) {
        return "str " + name(from) + ", [" + name(base) + ", #" + offset + "]";
    }

    @Override
    public String add(Temp to, int amount) {
        return (amount < 0 ? "sub " : "add ") + name(to) + ", " + name(to) + ", #" + Math.abs(amount);
    }

    @Override
    public String add(Temp to, Temp amount) {
        return "add " + name(to) + ", " + name(to) + ", " + name(amount);
    }

    @Override
    public String subtract(Temp from, Temp amount) {
        return "sub " + name(from) + ", " + name(from) + ", " + name(amount);
    }

    @Override
    public String jump(String label) {
        return "b " + label;
    }

    @Override
    public String jumpIfPositive(Temp value, String label) {
        return "cmp " + name(value) + ", #0\nb.gt " + label;
    }

    @Override
    public String jumpTo(Temp address) {
        return "br " + name(address);
    }

    @Override
    public String systemCall() {
        return "ldp x8, x0, [x10]\nldp x1, x2, [x10, #16]\nldp x3, x4, [x10, #32]\nldr x5, [x10, #48]\nsvc #0\nmov x9, x0";
    }

    @Override
    public String readClock() {
        return "isb\nmrs x9, cntvct_el0\nisb";
    }

    @Override
    public String drainStores() {
        return "dsb ish";
    }

    @Override
    public String signalArguments() {
        return "mov w9, w0\nmov x10, x1\nmov x11, x2";
    }

    @Override
    public String clockName() {
        return "cntvct";
    }
}
