package dev.exegete.input;

import dev.exegete.code.AddressSpace;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Register;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a snippet's LLVM-EXEGESIS comments ask for.
 *
 * @param registers the defined registers, in order
 */
public record Annotations(
        List<Definition> registers,
        List<Register> liveIns,
        AddressSpace memory,
        @Nullable Register loopRegister) {
    public static final Annotations NONE = new Annotations(
            List.of(), List.of(), new AddressSpace(List.of(), List.of(), OptionalLong.empty(), List.of()), null);

    public static final String PREFIX = "LLVM-EXEGESIS-";

    /**
     * A DEFREG.
     *
     * @param bits four for each digit that was written
     * @param where the file and line, for messages
     */
    public record Definition(Register register, BigInteger number, int bits, String where) {}

    /** The annotations that ask for these storages and mappings, without comment marks. */
    public static List<String> describe(
            List<AddressSpace.Storage> storages, List<AddressSpace.Mapping> mappings, DataModel model) {
        List<String> lines = new ArrayList<>();
        storages.forEach(
                each -> lines.add(PREFIX + "MEM-DEF " + each.name() + " " + each.size() + " " + each.digits(model)));
        mappings.forEach(each -> lines.add(PREFIX + "MEM-MAP " + each.storage().name() + " " + each.address()));
        return List.copyOf(lines);
    }
}
