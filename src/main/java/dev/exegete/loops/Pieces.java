package dev.exegete.loops;

import static java.util.Objects.requireNonNull;

import dev.exegete.code.Code;
import dev.exegete.isa.LoopCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Operation;
import dev.exegete.semantics.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Code that is put together from bytes, labels and branches. */
final class Pieces {
    /** As a target: whatever follows the branch. */
    static final int NEXT = -2;

    private sealed interface Piece {}

    private record Label(int name) implements Piece {}

    private record Plain(Bytes bytes, Optional<Code.Distance> distance) implements Piece {}

    /** {@code reach} is the distance that it is sized for. */
    private record Jump(Optional<Bytes> like, boolean inverted, int target, boolean mayBeShort, int reach)
            implements Piece {}

    private record Call(int target) implements Piece {}

    private final LoopCode target;
    private final List<Piece> pieces = new ArrayList<>();
    private final Map<Integer, Integer> labels = new HashMap<>();
    private int size;

    Pieces(LoopCode target) {
        this.target = target;
    }

    /** While no branch has had to grow. */
    int size() {
        return size;
    }

    private void add(Piece piece) {
        pieces.add(piece);
        size += size(piece);
    }

    private int size(Piece piece) {
        return bytes(piece, piece instanceof Jump jump ? jump.reach() : 0).size();
    }

    void label(int name) {
        add(new Label(name));
    }

    void add(Bytes bytes) {
        add(new Plain(bytes, Optional.empty()));
    }

    /** Bytes with a field to fill in. */
    void add(Bytes bytes, Code.Distance distance) {
        add(new Plain(bytes, Optional.of(distance)));
    }

    /** An instruction whose field, if it has one, is to name an address. */
    void add(Bytes bytes, Optional<Operation.Field> field, ToLongFunction<Reference> addresses) {
        add(new Plain(
                bytes,
                field.filter(own -> own.part() == Operation.Field.Part.WHOLE).map(own -> {
                    long address = addresses.applyAsLong(own.place());
                    return own.relative()
                            ? new Code.Distance(own.offset(), address - (bytes.size() - own.offset()))
                            : new Code.Distance(own.offset(), address, (_, _, to) -> (int) to);
                })));
    }

    void gap(int bytes) {
        add(Bytes.join(Collections.nCopies(bytes / target.shortestNop(), target.nop(target.shortestNop()))));
    }

    /** A conditional branch like another, or its opposite. */
    void branch(Bytes like, boolean inverted, int label, boolean mayBeShort) {
        add(new Jump(Optional.of(like), inverted, label, mayBeShort, 0));
    }

    void jump(int label, boolean mayBeShort) {
        add(new Jump(Optional.empty(), false, label, mayBeShort, 0));
    }

    void call(int label) {
        add(new Call(label));
    }

    private Bytes bytes(Piece piece, int distance) {
        return switch (piece) {
            case Label _ -> Bytes.EMPTY;
            case Plain plain -> plain.bytes();
            case Jump jump -> target.branch(jump.like(), jump.inverted(), distance, jump.mayBeShort());
            case Call _ -> target.call(distance);
        };
    }

    /** The offset of a label, once the pieces are joined. */
    int offset(int label) {
        return requireNonNull(labels.get(label));
    }

    /** A branch that does not reach grows, which may put others out of reach. */
    Code.Raw joined() {
        int[] ends = new int[pieces.size()];
        for (int at = 0; at < ends.length; at++) {
            ends[at] = (at == 0 ? 0 : ends[at - 1]) + size(pieces.get(at));
            if (pieces.get(at) instanceof Label(int name)) {
                labels.put(name, ends[at]);
            }
        }
        List<Bytes> parts = new ArrayList<>();
        List<Code.Distance> distances = new ArrayList<>();
        boolean grown = false;
        for (int at = 0; at < ends.length; at++) {
            Piece piece = pieces.get(at);
            int label =
                    switch (piece) {
                        case Jump jump -> jump.target();
                        case Call call -> call.target();
                        case Label _, Plain _ -> NEXT;
                    };
            int distance = labels.getOrDefault(label, ends[at]) - ends[at];
            Bytes own = bytes(piece, distance);
            if (piece instanceof Jump jump && own.size() > size(piece)) {
                pieces.set(at, new Jump(jump.like(), jump.inverted(), jump.target(), false, distance));
                grown = true;
            } else if (piece instanceof Plain plain && plain.distance().isPresent()) {
                Code.Distance field = plain.distance().get();
                distances.add(new Code.Distance(ends[at] - own.size() + field.offset(), field.target(), field.patch()));
            }
            parts.add(own);
        }
        return grown ? joined() : new Code.Raw(Bytes.join(parts), "", distances);
    }
}
