package dev.exegete.input;

import dev.exegete.code.AddressSpace;
import dev.exegete.code.AddressSpace.Storage;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.Causes;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads annotations one by one. Every mistake is an error; nothing is guessed or ignored. */
final class AnnotationReader {
    private static final Map<String, String> ARGUMENTS = new TreeMap<>(Map.of(
            "DEFREG", "REGISTER HEX",
            "LIVEIN", "REGISTER",
            "MEM-DEF", "NAME SIZE HEX",
            "MEM-MAP", "NAME ADDRESS",
            "SNIPPET-ADDRESS", "ADDRESS",
            "LOOP-REGISTER", "REGISTER"));

    private static final Pattern HEX = Pattern.compile("(?:0[xX])?(\\p{XDigit}+)");
    private static final Pattern DECIMAL = Pattern.compile("\\d+");
    private static final int LONGEST_NUMBER = 2 * Limits.PATTERN_BYTES + 2;

    private final Tables tables;
    private final List<Annotations.Definition> registers = new ArrayList<>();
    private final List<Register> liveIns = new ArrayList<>();
    private final Map<String, Storage> storages = new LinkedHashMap<>();
    private final List<AddressSpace.Mapping> mappings = new ArrayList<>();
    private OptionalLong codeAddress = OptionalLong.empty();
    private @Nullable Register loopRegister;

    AnnotationReader(Tables tables) {
        this.tables = tables;
    }

    /** {@code text} is what follows the prefix in the comment. */
    void add(String text, String where) {
        try {
            List<String> words = List.of(text.strip().split("[\\s\\h]+"));
            String name = words.getFirst().toUpperCase(Locale.ROOT);
            String arguments = ARGUMENTS.get(name);
            if (arguments == null) {
                throw new BadInputException("unknown annotation " + Annotations.PREFIX + words.getFirst()
                        + Causes.nearest(name, ARGUMENTS.keySet()));
            }
            if (words.size() - 1 != arguments.split(" ", -1).length) {
                throw new BadInputException(name + " takes " + arguments + ", not '"
                        + String.join(" ", words.subList(1, words.size())) + "'");
            }
            add(name, words.subList(1, words.size()), where);
        } catch (BadInputException e) {
            throw e.at(where);
        }
    }

    private void add(String name, List<String> arguments, String where) {
        String first = arguments.getFirst();
        switch (name) {
            case "DEFREG" -> {
                String digits = digits(arguments.get(1));
                registers.add(new Annotations.Definition(
                        register(first), new BigInteger(digits, 16), 4 * digits.length(), where));
            }
            case "LIVEIN" -> liveIns.add(register(first));
            case "LOOP-REGISTER" -> loopRegister = register(first);
            case "MEM-DEF" -> define(first, number(arguments.get(1), "size"), digits(arguments.get(2)));
            case "MEM-MAP" -> map(first, address(number(arguments.get(1), "address")));
            default -> codeAddress = OptionalLong.of(address(new BigInteger(digits(first), 16)));
        }
    }

    private void define(String name, BigInteger size, String digits) {
        if (storages.containsKey(name)) {
            throw new BadInputException("memory '" + name + "' is defined twice");
        }
        long taken = storages.values().stream().mapToLong(Storage::extent).sum();
        if (size.signum() == 0
                || size.compareTo(BigInteger.valueOf(Limits.MAPPED_BYTES - taken)) > 0
                || storages.size() == Limits.MAPPINGS) {
            throw new BadInputException("a size of " + size + " is refused: the limit is 1 to " + Limits.MAPPED_BYTES
                    + " bytes in all, in " + Limits.MAPPINGS + " definitions");
        }
        if (digits.length() % 2 != 0) {
            throw new BadInputException(
                    "the value " + digits + " needs an even number of digits, since its width is what repeats");
        }
        Bytes written = Bytes.ofHex(digits);
        Bytes pattern = tables.dataModel().isBigEndian() ? written : written.reversed();
        storages.put(name, new Storage(name, size.intValue(), pattern));
    }

    private void map(String name, long address) {
        Storage storage = storages.get(name);
        if (storage == null) {
            throw new BadInputException(
                    "memory '" + name + "' has no MEM-DEF before this line" + Causes.nearest(name, storages.keySet()));
        }
        if (address + storage.extent() > Limits.addressEnd(tables.dataModel())) {
            throw new BadInputException("the mapping ends beyond user space");
        }
        for (AddressSpace.Mapping other : mappings) {
            if (other.overlaps(address, storage.extent())) {
                throw new BadInputException(
                        "the mapping overlaps that of '" + other.storage().name() + "' at " + other.address());
            }
        }
        mappings.add(new AddressSpace.Mapping(storage, address));
        if (mappings.size() > Limits.MAPPINGS
                || mappings.stream().mapToLong(each -> each.storage().extent()).sum() > Limits.MAPPED_BYTES) {
            throw new BadInputException("too much is mapped: the limit is " + Limits.MAPPED_BYTES + " bytes in "
                    + Limits.MAPPINGS + " mappings");
        }
    }

    private Register register(String word) {
        String name = (word.startsWith("%") ? word.substring(1) : word).toUpperCase(Locale.ROOT);
        return tables.findRegister(name)
                .orElseThrow(() -> new BadInputException(
                        "unknown register '" + word + "'" + Causes.nearest(name, tables.registerNames())));
    }

    private static String digits(String word) {
        Matcher hex = HEX.matcher(word);
        if (!hex.matches()) {
            throw new BadInputException("'" + word + "' is not a hexadecimal number");
        }
        if (hex.group(1).length() > 2 * Limits.PATTERN_BYTES) {
            throw new BadInputException("a value may have up to " + 2 * Limits.PATTERN_BYTES + " digits");
        }
        return hex.group(1);
    }

    /** Decimal, as in llvm-exegesis, or hexadecimal after 0x. */
    private static BigInteger number(String word, String what) {
        if (word.toLowerCase(Locale.ROOT).startsWith("0x")) {
            return new BigInteger(digits(word), 16);
        }
        if (!DECIMAL.matcher(word).matches() || word.length() > LONGEST_NUMBER) {
            throw new BadInputException(
                    "the " + what + " '" + word + "' is not a decimal number; write 0x before a hexadecimal one");
        }
        return new BigInteger(word);
    }

    private long address(BigInteger number) {
        if (number.signum() == 0 || number.compareTo(BigInteger.valueOf(Limits.addressEnd(tables.dataModel()))) >= 0) {
            throw new BadInputException("the address 0x" + number.toString(16) + " is outside user space");
        }
        if (number.longValue() % AddressSpace.PAGE != 0) {
            throw new BadInputException("the address " + number + " (0x" + number.toString(16)
                    + ") is not a multiple of the page size, " + AddressSpace.PAGE);
        }
        return number.longValue();
    }

    /** Defined registers may hold addresses, so the harness keeps away from their values. */
    Annotations annotations() {
        List<Long> avoided = registers.stream()
                .map(definition -> definition.number().longValue())
                .toList();
        var memory = new AddressSpace(List.copyOf(storages.values()), List.copyOf(mappings), codeAddress, avoided);
        return new Annotations(List.copyOf(registers), List.copyOf(liveIns), memory, loopRegister);
    }
}
