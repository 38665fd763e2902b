package dev.exegete.isa.x86;

import dev.exegete.isa.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells AT&amp;T syntax from Intel's. */
final class X86Syntax implements Syntax {
    private static final int ATT = 0;
    private static final int INTEL = 1;

    private static final Pattern COMMENT = Pattern.compile("#.*|//.*|(?s:/\\*.*?\\*/)|\"[^\"\n]*\"");

    /** Only AT&amp;T marks registers and immediates. */
    private static final Pattern SIGIL = Pattern.compile("[\\s,(*{:](%[a-zA-Z]|\\$[-\\w(])");

    @Override
    public List<Integer> dialects(String text) {
        return SIGIL.matcher(COMMENT.matcher(text).replaceAll(" ")).find() ? List.of(ATT, INTEL) : List.of(INTEL, ATT);
    }

    @Override
    public Optional<String> example(String form) {
        return X86Forms.example(form);
    }

    @Override
    public boolean isPrefix(String opcode) {
        return opcode.endsWith("_PREFIX");
    }
}
