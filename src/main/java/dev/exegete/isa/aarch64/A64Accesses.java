package dev.exegete.isa.aarch64;

import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperationDraft;
import dev.exegete.llvm.Tables;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Describes the loads and stores of AArch64. A scalable vector is taken to have 128 bits. */
final class A64Accesses {
    private static final int SHORTEST_VECTOR = 16;
    private static final Pattern PAIR = Pattern.compile("(ld|st)n?p(sw)?");
    private static final Pattern SINGLE = Pattern.compile("(ld|st)(a|ap|l)?[ut]?x?r(s?[bhw])?");
    private static final Pattern LOCKED = Pattern.compile("stl?x[rp].*");
    private static final Pattern ALIGNED = Pattern.compile("(lda|stl|(ld|st)a?x|stz?2?g).*");
    private static final Pattern LANES = Pattern.compile("z(\\d+)\\.([sd])");
    private static final Pattern SCALABLE = Pattern.compile("(?:ld|st)\\w*?(\\d)s?([bhwd]) \\{ z\\d+\\.([bhsd]).*");

    private final Tables tables;
    private final Instance instance;
    private final OperationDraft draft;
    private final A64Operands operands;
    private final int place;
    private final A64Operands inner;

    private A64Accesses(Tables tables, Instance instance, OperationDraft draft, int place) {
        this.tables = tables;
        this.instance = instance;
        this.draft = draft;
        this.operands = new A64Operands(instance.spelled());
        this.place = place;
        String address = operands.text(place);
        this.inner = new A64Operands(
                List.of(address.substring(1, address.indexOf(']')).split(", ")));
    }

    /** A prefetch moves nothing, and cannot fault. */
    static void describe(Tables tables, Instance instance, OperationDraft draft) {
        List<String> spelled = instance.spelled();
        OptionalInt place = IntStream.range(0, spelled.size())
                .filter(index -> spelled.get(index).startsWith("["))
                .findFirst();
        if (place.isPresent() && !instance.mnemonic().contains("prf")) {
            new A64Addresses(tables)
                    .access(instance)
                    .ifPresent(new A64Accesses(tables, instance, draft, place.getAsInt())::describe);
        }
    }

    private void describe(Access access) {
        String mnemonic = instance.mnemonic();
        int bytes = bytes(access);
        Linear address = address(bytes);
        boolean loads = access.kind() == Access.Kind.UPDATE || mnemonic.startsWith("ld");
        boolean stores = access.kind() == Access.Kind.UPDATE || !loads;
        boolean locked =
                access.kind() == Access.Kind.UPDATE || LOCKED.matcher(mnemonic).matches();
        draft.trait(locked ? Operation.Trait.LOCKED : Operation.Trait.COPIES);
        if (operands.plain(0).isEmpty()) {
            draft.trait(Operation.Trait.UNTYPED_DATA);
        }
        int parts = PAIR.matcher(mnemonic).matches() ? 2 : 1;
        boolean copies = parts > 1 || (SINGLE.matcher(mnemonic).matches() && !locked);
        for (int part = 0; part < parts; part++) {
            Linear own = address.plus((long) part * bytes / parts);
            draft.access(new Operation.Access(
                    own,
                    bytes / parts,
                    loads,
                    stores,
                    copies && stores ? operands.plain(part) : Optional.empty(),
                    locked || ALIGNED.matcher(mnemonic).matches(),
                    lanes()));
            if (copies && loads) {
                draft.result(operands.register(part), Optional.of(Linear.of(new Linear.Cell(own, bytes / parts))));
            }
        }
        Optional<Linear> step = operands.text(place).endsWith("!")
                ? Optional.of(Linear.of(address.constant()))
                : operands.plain(place + 1);
        step.ifPresent(known -> inner.register(0).ifPresent(base -> draft.writeBack(base, known)));
    }

    private int bytes(Access access) {
        Matcher scalable = SCALABLE.matcher(instance.text());
        if (scalable.matches() && lanes().isEmpty()) {
            return Integer.parseInt(scalable.group(1))
                    * SHORTEST_VECTOR
                    * A64Registers.bits(scalable.group(2).charAt(0))
                    / A64Registers.bits(scalable.group(3).charAt(0));
        }
        return operands.text(0).matches("pn?\\d+") ? SHORTEST_VECTOR / Byte.SIZE : access.size();
    }

    private OptionalInt lanes() {
        for (String part : inner.all()) {
            Matcher vector = LANES.matcher(part);
            if (vector.matches()) {
                if (vector.group(2).equals("d")) {
                    draft.trait(Operation.Trait.WIDE_INDICES);
                }
                return OptionalInt.of(draft.number(tables.register("Q" + vector.group(1))));
            }
        }
        return OptionalInt.empty();
    }

    private Linear address(int bytes) {
        Linear unknown = Linear.of(Linear.Opaque.UNKNOWN);
        Linear base = inner.plain(0).orElse(unknown);
        if (inner.all().size() == 1 || lanes().isPresent()) {
            return base;
        }
        if (inner.text(2).equals("mul vl")) {
            // The factor counts single vectors, also where several are moved.
            Matcher scalable = SCALABLE.matcher(instance.text());
            int vectors = scalable.matches() ? Integer.parseInt(scalable.group(1)) : 1;
            draft.trait(Operation.Trait.SCALABLE);
            return base.plus(inner.plain(1).orElse(unknown), bytes / vectors);
        }
        return base.plus(inner.shifted(1).orElse(unknown), 1);
    }
}
