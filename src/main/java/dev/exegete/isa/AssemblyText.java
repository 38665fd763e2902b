package dev.exegete.isa;

/** Assembly text in which {@code {0}}, {@code {1}} and so on stand for operands, and {@code {0#}} for a register's number. */
public final class AssemblyText {
    private AssemblyText() {}

    public static String fill(String pattern, Object... operands) {
        String text = pattern;
        for (int i = 0; i < operands.length; i++) {
            String operand = operands[i].toString();
            text = text.replace("{" + i + "}", operand).replace("{" + i + "#}", operand.substring(1));
        }
        return text;
    }
}
