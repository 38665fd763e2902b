package dev.exegete.isa.risc;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Value;
import dev.exegete.isa.AssemblyText;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.isa.risc.RiscBank.Member;
import dev.exegete.isa.risc.RiscBank.Move;
import dev.exegete.isa.risc.RiscBank.Reserved;
import dev.exegete.isa.risc.RiscBank.Trait;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Links and breakers. Within a file they are all made of its exclusive or, which copies a value when the other operand
 * is zero, and carries only a dependency when it is applied twice. Between files they pass through a general register.
 */
final class RiscHelpers implements Helpers {
    static final Code NOP = Code.text("nop");

    private final Registers registers;
    private final Assembly assembly;
    private final RiscBank general;
    private final List<Register> reserved;
    private final Map<RiscBank, Snippet> xorRings = new ConcurrentHashMap<>();
    private final Map<RiscBank, Snippet> transferRings = new ConcurrentHashMap<>();

    RiscHelpers(Isa isa) {
        this.registers = isa.registers();
        this.assembly = isa.assembly();
        this.general = registers.general();
        this.reserved = registers.files().stream()
                .flatMap(file -> file.reserved().stream())
                .toList();
    }

    @Override
    public Loop loop(boolean keepsFlags) {
        return registers.loop();
    }

    @Override
    public Code nop() {
        return NOP;
    }

    /** Templates that set a mode, such as the type of their vectors, cannot run under another. */
    @Override
    public Optional<String> mode(InstructionTemplate template) {
        return Optional.of(template.context().registers().stream()
                        .filter(state -> !state.value().isZero())
                        .map(state -> state.register() + "="
                                + Long.toHexString(state.value().word(0)))
                        .collect(Collectors.joining(" ")))
                .filter(mode -> !mode.isEmpty());
    }

    @Override
    public List<Register> reserved() {
        return reserved;
    }

    private static RiscBank file(Placed placed) {
        return (RiscBank) placed.bank();
    }

    private static boolean has(RiscBank file, Move move) {
        return file.pattern(move).isPresent();
    }

    /** The last register of a tuple is the last to be ready. */
    @Override
    public Optional<Helper> link(Placed from, Placed to, int delay) {
        RiscBank source = file(from);
        RiscBank target = file(to);
        if (target.kind() == source.kind() && target.sharesStorage(source) && has(target, Move.XOR)) {
            Member result = target.parts(from.register()).getLast();
            return Optional.of(held(target, result, delay).then(within(target, result, to)));
        }
        if (!crosses(source) || !crosses(target)) {
            return Optional.empty();
        }
        Member result = source.parts(from.register()).getLast();
        boolean direct = source.equals(general);
        Member via = direct ? result : general.reserved(Reserved.CARRIER);
        Helper out = direct ? Helper.NONE : transfer(source, Move.TO_GENERAL, via, result);
        Optional<Helper> link = fromGeneral(via, to).map(out.then(held(general, via, delay))::then);
        return source.equals(target) && source.is(Trait.FITS_GENERAL) ? link.map(RiscHelpers::roundTrip) : link;
    }

    /** Out of a file and back into it is exactly the ring that is timed, so its cost is known. */
    private static Helper roundTrip(Helper link) {
        List<Hop> hops = new ArrayList<>(link.hops().subList(1, link.hops().size() - 1));
        hops.add(new Hop(link.hops().getFirst().ring(), Share.ALL));
        return new Helper(link.code(), link.needs(), List.copyOf(hops));
    }

    private boolean crosses(RiscBank file) {
        return file.equals(general) || (has(file, Move.TO_GENERAL) && has(file, Move.FROM_GENERAL));
    }

    private Optional<Helper> fromGeneral(Member from, Placed to) {
        RiscBank file = file(to);
        Member target = file.parts(to.register()).getFirst();
        if (file.equals(general)) {
            return Optional.of(within(general, from, to));
        }
        if (has(file, Move.XOR) && to.variable().role() != Variable.Role.DATA) {
            Member transit = file.reserved(Reserved.TRANSIT);
            return Optional.of(transfer(file, Move.FROM_GENERAL, transit, from).then(within(file, transit, to)));
        }
        if (file.is(Trait.FITS_GENERAL) && to.variable().role() != Variable.Role.DATA) {
            Member carrier = general.reserved(Reserved.CARRIER);
            return Optional.of(pinned(general, from, carrier, to.variable().value())
                    .then(transfer(file, Move.FROM_GENERAL, target, carrier)));
        }
        return to.variable().takesResults()
                ? Optional.of(transfer(file, Move.FROM_GENERAL, target, from))
                : Optional.empty();
    }

    private Helper within(RiscBank file, Member from, Placed to) {
        List<Member> parts = file.parts(to.register());
        boolean same = parts.contains(from);
        Member target = same ? from : parts.getFirst();
        return switch (to.variable().role()) {
            case DATA -> same ? Helper.NONE : copied(file, target, from);
            case ADDRESS, POINTER ->
                same ? Helper.NONE : xor(file, target, target, from).then(xor(file, target, target, from));
            case BOUNDED ->
                same ? Helper.NONE : pinned(file, from, target, to.variable().value());
            case EXACT -> pinned(file, from, target, to.variable().value());
        };
    }

    /** Gives {@code to} a constant that waits for {@code from}. */
    private Helper pinned(RiscBank file, Member from, Member to, Value value) {
        if (from.equals(to)) {
            Member transit = file.reserved(Reserved.TRANSIT);
            return copied(file, transit, from).then(pinned(file, transit, to, value));
        }
        return need(file, value)
                .then(xor(file, to, constant(file, value), from))
                .then(xor(file, to, to, from));
    }

    private Helper held(RiscBank file, Member register, int delay) {
        return Collections.nCopies(delay, copied(file, register, register)).stream()
                .reduce(Helper.NONE, Helper::then);
    }

    private Helper copied(RiscBank file, Member to, Member from) {
        return need(file, Value.ZERO).then(xor(file, to, from, constant(file, Value.ZERO)));
    }

    private static Member constant(RiscBank file, Value value) {
        return file.reserved(value.isZero() ? Reserved.ZERO : Reserved.FRESH);
    }

    private static Helper need(RiscBank file, Value value) {
        return Helper.NONE.needing(new RegisterValue(constant(file, value).register(), value));
    }

    private Helper xor(RiscBank file, Member to, Member first, Member second) {
        Snippet ring = xorRings.computeIfAbsent(file, _ -> {
            Member transit = file.reserved(Reserved.TRANSIT);
            Helper step = need(file, Value.ZERO).then(untimedXor(file, transit, transit, constant(file, Value.ZERO)));
            return Snippet.of("helper xor of " + file.name(), Setup.of(step.needs()), step.code(), 1, registers.loop());
        });
        return untimedXor(file, to, first, second).timedBy(new Hop(ring, Share.ALL));
    }

    private static Helper untimedXor(RiscBank file, Member to, Member first, Member second) {
        Helper governed =
                file.pattern(Move.XOR).orElseThrow().contains("{3}") ? need(file, file.ordinary()) : Helper.NONE;
        return governed.then(move(file, Move.XOR, to, first, second, file.reserved(Reserved.FRESH)));
    }

    private Helper transfer(RiscBank file, Move move, Member to, Member from) {
        Snippet ring = transferRings.computeIfAbsent(file, _ -> {
            Member carrier = general.reserved(Reserved.CARRIER);
            Member other =
                    file.members().stream().filter(Member::free).findFirst().orElseThrow();
            List<Code> code = move(file, Move.FROM_GENERAL, other, carrier)
                    .then(move(file, Move.TO_GENERAL, carrier, other))
                    .code();
            return Snippet.of(
                    "helper to " + file.name() + " and back", Setup.of(file.context()), code, 1, registers.loop());
        });
        return move(file, move, to, from).timedBy(new Hop(ring, Share.CROSSING));
    }

    private static Helper move(RiscBank file, Move move, Member... operands) {
        return lines(AssemblyText.fill(
                file.pattern(move).orElseThrow(),
                Arrays.stream(operands).map(Member::text).toArray()));
    }

    private static Helper lines(String text) {
        return new Helper(text.lines().map(Code::text).toList(), List.of(), List.of());
    }

    /** No breaker writes any flags but those that it is asked to break. */
    @Override
    public Helper breakers(List<Placed> variables, boolean keepFlags) {
        Helper all = Helper.NONE;
        for (Placed placed : variables) {
            for (Member part : file(placed).parts(placed.register())) {
                all = all.then(breaker(file(placed), part, placed.variable().value()));
            }
        }
        return all;
    }

    private Helper breaker(RiscBank file, Member register, Value value) {
        if (file.equals(general)) {
            return lines(assembly.constant(register.text(), value.word(0)));
        }
        if (has(file, Move.XOR)) {
            return need(file, value)
                    .then(need(file, Value.ZERO))
                    .then(untimedXor(file, register, constant(file, value), constant(file, Value.ZERO)));
        }
        if (has(file, Move.COPY)) {
            return need(file, value).then(move(file, Move.COPY, register, constant(file, value)));
        }
        return file.is(Trait.FITS_GENERAL)
                ? need(general, Value.ZERO).then(move(file, Move.FROM_GENERAL, register, constant(general, Value.ZERO)))
                : Helper.NONE;
    }

    @Override
    public Optional<Code> load(Placed to, Register base, int offset, int size) {
        return plain(to, base, offset, size, RiscBank.Plain::load);
    }

    @Override
    public Optional<Code> store(Placed from, Register base, int offset, int size) {
        return plain(from, base, offset, size, RiscBank.Plain::store);
    }

    private Optional<Code> plain(
            Placed data, Register base, int offset, int size, Function<RiscBank.Plain, String> which) {
        List<Member> parts = file(data).parts(data.register());
        if (parts.size() != 1 || Byte.SIZE * size > file(data).bits(data.register())) {
            return Optional.empty();
        }
        return file(data)
                .plain(size)
                .map(which)
                .map(move -> Code.text(AssemblyText.fill(move, parts.getFirst().text(), registers.text(base), offset)));
    }
}
