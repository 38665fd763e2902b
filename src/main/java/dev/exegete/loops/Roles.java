package dev.exegete.loops;

import dev.exegete.semantics.Inductions;
import dev.exegete.semantics.Linear;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Semantics;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What a loop uses the values for that it cannot be seen to compute: as pointers, as indices, or as masks. */
final class Roles {
    private final Iteration iteration;
    private final Inductions inductions;
    private final Semantics semantics;
    private final Set<Linear.Symbol> pointers = new LinkedHashSet<>();
    private final Set<Linear.Symbol> indices = new HashSet<>();
    private final Set<Linear.Symbol> masks = new HashSet<>();

    /** What an address has several times is no pointer, though a pointer may be made of it, as in a binary search. */
    private final Set<Linear.Symbol> scaled = new HashSet<>();

    Roles(Iteration iteration, Inductions inductions, Semantics semantics, List<Streams.Walk> walks) {
        this.iteration = iteration;
        this.inductions = inductions;
        this.semantics = semantics;
        walks.forEach(walk -> walk.base().terms().forEach((symbol, times) -> {
            if (Math.abs(times) > 1) {
                scaled.add(symbol);
            }
        }));
        walks.forEach(this::chooseRoles);
    }

    Set<Linear.Symbol> pointers() {
        return pointers;
    }

    boolean isIndex(Linear.Symbol symbol) {
        return indices.contains(symbol);
    }

    boolean isMask(int register) {
        return masks.contains(new Linear.Held(register))
                || iteration.has(each -> each.masks().contains(register));
    }

    /** Whether any symbol can place a walk: it is added once, and changes only by a step. */
    boolean hasAnchor(Linear base) {
        return base.symbols().stream()
                .anyMatch(symbol ->
                        base.times(symbol) == 1 && inductions.step(symbol).isPresent());
    }

    /** A walk that has no anchor follows pointers that it loads. Whatever else varies in an address is an index. */
    private void chooseRoles(Streams.Walk walk) {
        Linear base = walk.base();
        Optional<Linear.Symbol> pointer = base.symbols().stream()
                .filter(symbol ->
                        base.times(symbol) == 1 && !(symbol instanceof Linear.Cell cell && cell.bytes() < Long.BYTES))
                .findFirst();
        Optional<Linear.Symbol> chased = hasAnchor(base) ? Optional.empty() : pointer;
        chased.ifPresent(symbol -> spread(symbol, pointers, true));
        base.symbols().stream()
                .filter(symbol -> inductions.step(symbol).isEmpty() && !chased.equals(Optional.of(symbol)))
                .forEach(symbol -> spread(symbol, indices, false));
        for (Inductions.Use use : walk.uses()) {
            use.access().lanes().ifPresent(lanes -> spread(before(use.instruction(), lanes), indices, false));
            iteration
                    .get(use.instruction())
                    .operation()
                    .masks()
                    .forEach(mask -> spread(before(use.instruction(), mask), masks, false));
        }
    }

    /** What a register that holds no sum has when an instruction starts. */
    private Linear.Symbol before(int instruction, int register) {
        return IntStream.range(0, instruction)
                .filter(index -> iteration.operation(index).writes().contains(register))
                .boxed()
                .max(Integer::compare)
                .<Linear.Symbol>map(index -> new Linear.Opaque(index, register))
                .orElse(new Linear.Held(register));
    }

    /** Of a pointer that something is added to, only the pointer is one. */
    private void spread(Linear.Symbol symbol, Set<Linear.Symbol> role, boolean pointing) {
        boolean narrow = symbol instanceof Linear.Cell cell && cell.bytes() < Long.BYTES;
        boolean flags = symbol.equals(new Linear.Held(semantics.flags()))
                || (symbol instanceof Linear.Opaque opaque && opaque.register() == semantics.flags());
        if (!(pointing && (narrow || flags || scaled.contains(symbol))) && role.add(symbol)) {
            Linear next = inductions.next(symbol);
            if (!pointing || symbol instanceof Linear.Opaque || next.times(symbol) == 0) {
                inductions.sources(symbol).stream()
                        .limit(pointing && !(symbol instanceof Linear.Opaque) ? 1 : Long.MAX_VALUE)
                        .forEach(source -> spread(source, role, pointing));
            }
        }
    }

    Streams.Content content(Streams.Walk walk) {
        Predicate<Set<Linear.Symbol>> holds = role -> role.stream()
                .anyMatch(symbol -> symbol instanceof Linear.Cell cell
                        && !inductions.isSettable(cell)
                        && inductions
                                .withoutCopies(cell.address())
                                .terms()
                                .equals(walk.base().terms()));
        // Branches can be held to one way only on data that is all alike.
        boolean branches = iteration.where(Operation::isConditional).stream()
                .anyMatch(index -> Optional.ofNullable(inductions.tests().get(index))
                        .flatMap(inductions::step)
                        .isEmpty());
        if (holds.test(pointers)) {
            return Streams.Content.POINTERS;
        }
        return holds.test(indices) && !branches ? Streams.Content.INDICES : Streams.Content.NUMBERS;
    }
}
