package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.isa.Syntax;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Llvm;
import dev.exegete.semantics.Instruction;
import dev.exegete.semantics.Reference;
import dev.exegete.semantics.Semantics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Reads a function's bytes as instructions. */
public record InstructionReader(Llvm llvm, Syntax syntax, Semantics semantics) {
    /** Between two offsets. LLVM reads some prefixes as instructions of their own, which are joined to the next. */
    public List<Instruction> read(FunctionCode function, int from, int until) {
        List<Instruction> read = new ArrayList<>();
        int start = from;
        int end = from;
        StringJoiner text = new StringJoiner(" ");
        for (Decoded decoded : llvm.decode(function.code().slice(from, until))) {
            semantics.expect(function.code().slice(end, end + decoded.size()), decoded);
            end += decoded.size();
            text.add(decoded.text());
            if (!syntax.isPrefix(llvm.tables().opcodeNames().get(decoded.inst().opcode()))) {
                read.add(instruction(function, start, end, text.toString()));
                start = end;
                text = new StringJoiner(" ");
            }
        }
        if (start < until) {
            throw new BadInputException("the bytes at " + function.place(start) + " are no whole instruction");
        }
        return read;
    }

    private Instruction instruction(FunctionCode function, int start, int end, String text) {
        Bytes bytes = function.code().slice(start, end);
        Map<Integer, Reference> relocations = new HashMap<>();
        function.references().subMap(start, end).forEach((field, place) -> relocations.put(field - start, place));
        return new Instruction(start, bytes, text, semantics.of(bytes, function.address() + start, relocations));
    }
}
