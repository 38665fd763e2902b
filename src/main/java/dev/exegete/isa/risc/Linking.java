package dev.exegete.isa.risc;

import dev.exegete.code.Code;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/**
 * How an instruction set's code refers to other places. The patterns match the whole text of an instruction.
 *
 * @param relative branches whose last operand is their distance
 * @param always those of them that have no condition
 * @param calls calls that name their target
 * @param unit the bytes in one step of a decoded distance
 * @param bias how many bytes less than the decoded distance the encoder wants
 * @param length the bytes in an instruction, from its first byte
 * @param patches fills in an address, by ELF relocation type
 */
public record Linking(
        Pattern relative,
        Pattern always,
        Pattern calls,
        Pattern returns,
        int unit,
        int bias,
        IntUnaryOperator length,
        Map<Integer, Code.Patch> patches) {}
