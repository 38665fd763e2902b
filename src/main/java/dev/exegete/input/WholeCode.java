package dev.exegete.input;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import java.util.List;

/** Code that ends within an instruction would run on into its next copy as something else. */
public final class WholeCode {
    private WholeCode() {}

    /** Refuses code unless all of it is instructions. */
    public static void checkAll(Bytes code, Llvm llvm, Syntax syntax) {
        List<Decoded> decoded = llvm.decode(code);
        if (size(decoded) < code.size()) {
            throw new BadInputException("the bytes from offset " + size(decoded) + " are not a whole instruction");
        }
        checkEnd(decoded, llvm, syntax);
    }

    /** For assembly, which may hold data, or bytes of an instruction that LLVM does not know. */
    static void checkEnd(Bytes code, Llvm llvm, Syntax syntax) {
        List<Decoded> decoded = llvm.decode(code);
        if (size(decoded) == code.size()) {
            checkEnd(decoded, llvm, syntax);
        }
    }

    private static void checkEnd(List<Decoded> decoded, Llvm llvm, Syntax syntax) {
        Decoded last = decoded.getLast();
        if (syntax.isPrefix(llvm.tables().opcodeNames().get(last.inst().opcode()))) {
            throw new BadInputException(
                    "it ends in a prefix with no instruction, at offset " + (size(decoded) - last.size()));
        }
    }

    private static int size(List<Decoded> decoded) {
        return decoded.stream().mapToInt(Decoded::size).sum();
    }
}
