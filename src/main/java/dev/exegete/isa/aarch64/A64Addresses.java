package dev.exegete.isa.aarch64;

import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Instance;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an access from an instruction's text, where every addressing mode has its base first within the brackets. */
record A64Addresses(Tables tables) {
    /** The base, and an index within the brackets or a step after them. A lane number in brackets does not match. */
    private static final Pattern ADDRESS =
            Pattern.compile("\\[(sp|[xz]\\d+)(?:\\.[sd])?(?:[^]]*?, ([wxz]\\d+)[^]]*]|[^]]*](?:, (x\\d+))?)");

    private static final Pattern UPDATE = Pattern.compile("(cas|swp|rcw|(ld|st)(add|clr|eor|set|[su]m(ax|in))).*");
    private static final Pattern TAGS = Pattern.compile("(ld|st)z?2?g[mp]?");
    private static final Pattern PAIR = Pattern.compile("(ld|st)[ng]?p(sw)?");
    private static final Pattern UNSCALED = Pattern.compile("(ld|st)(ap|l)?[ut]?r(s?[bhw])?");
    private static final Pattern DATA = Pattern.compile("\\b(?:v\\d+\\.(\\d*)([bhsd])|([wxbhsdq])(?:\\d+|zr))\\b");
    private static final int TAG_GRANULE = 16;
    private static final int SHORTEST_VECTOR = 16;

    Optional<Access> access(Instance instance) {
        Matcher address = ADDRESS.matcher(instance.text());
        if (!address.find()) {
            return Optional.empty();
        }
        String mnemonic = instance.mnemonic();
        String data = instance.text().substring(mnemonic.length(), address.start());
        int base = operand(instance, address.group(1), address.group(2) == null ? address.group(3) : address.group(2));
        // LLVM keeps an index straight after its base, and a step last.
        int next =
                address.group(2) != null ? base + 1 : instance.inst().operands().size() - 1;
        OptionalInt index =
                address.group(2) != null || address.group(3) != null ? OptionalInt.of(next) : OptionalInt.empty();
        boolean scalable = data.contains("z") && !data.contains("zr");
        boolean tags = TAGS.matcher(mnemonic).matches();
        boolean moves = !tags && !mnemonic.contains("prf");
        Access.Kind kind =
                Access.Kind.of(UPDATE.matcher(mnemonic).matches(), moves && mnemonic.startsWith("ld"), moves);
        int size = address.group().contains(".s") ? Integer.BYTES : Long.BYTES;
        if (!address.group(1).startsWith("z")) {
            size = scalable || tags ? SHORTEST_VECTOR : size(mnemonic, data, kind);
        }
        return Optional.of(new Access(
                kind,
                base,
                index,
                index.isEmpty() && !scalable ? displacement(instance, base, size) : Optional.empty(),
                size));
    }

    /** The last input that is the register, short of the one that follows it in the address. */
    private int operand(Instance instance, String name, @Nullable String follower) {
        Register register = register(name);
        List<Integer> places = instance.inputs(operand -> operand instanceof Register each && each.overlaps(register));
        return follower != null && register(follower).overlaps(register)
                ? places.get(places.size() - 2)
                : places.getLast();
    }

    private Register register(String name) {
        return tables.register(name.toUpperCase(Locale.ROOT).replaceFirst("^X(?=29|30)", "W"));
    }

    /** What the data registers hold, or less where the mnemonic ends in a size. */
    private static int size(String mnemonic, String data, Access.Kind kind) {
        List<Integer> sizes = DATA.matcher(data)
                .results()
                .map(token -> bytes(mnemonic, token))
                .toList();
        if (sizes.isEmpty()) {
            return Long.BYTES;
        }
        boolean paired = mnemonic.matches("casp.*|.*p(sw)?") && !mnemonic.equals("swp");
        int unlisted = paired ? 2 : 1;
        int count = data.contains("{") ? sizes.size() : unlisted;
        int each = mnemonic.matches(".*[bhw]") ? bytes(mnemonic.substring(mnemonic.length() - 1)) : sizes.getLast();
        return kind == Access.Kind.OTHER ? Long.BYTES : count * each;
    }

    private static int bytes(String mnemonic, MatchResult register) {
        if (register.group(3) != null) {
            return bytes(register.group(3));
        }
        int lanes = register.group(1).isEmpty() || mnemonic.endsWith("r") ? 1 : Integer.parseInt(register.group(1));
        return lanes * bytes(register.group(2));
    }

    private static int bytes(String letter) {
        return A64Registers.bits(letter.charAt(0)) / Byte.SIZE;
    }

    private static Optional<Access.Displacement> displacement(Instance instance, int base, int size) {
        if (!instance.immediates().contains(base + 1)) {
            return Optional.empty();
        }
        String mnemonic = instance.mnemonic();
        if (TAGS.matcher(mnemonic).matches()) {
            return Optional.of(new Access.Displacement(base + 1, TAG_GRANULE, 1024));
        }
        if (PAIR.matcher(mnemonic).matches()) {
            return Optional.of(new Access.Displacement(base + 1, size / 2, 32 * size));
        }
        if (instance.name().endsWith("ui")) {
            return Optional.of(new Access.Displacement(base + 1, size, 2048));
        }
        return UNSCALED.matcher(mnemonic).matches() && !instance.text().matches("\\w+ p\\d.*")
                ? Optional.of(new Access.Displacement(base + 1, 1, 256))
                : Optional.empty();
    }
}
