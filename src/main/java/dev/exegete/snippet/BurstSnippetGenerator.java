package dev.exegete.snippet;

import dev.exegete.code.Snippet;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a dependency chain in which one template meets a burst of another at a chosen cycle.
 *
 * <p>The chain's register starts two things: a slow instruction, the trigger, whose result sets off the burst; and a run of
 * one-cycle steps, behind which the template waits. More steps move the burst earlier in the template's life. The steps are over
 * before the two meet, and the burst is the older in program order, so it wins any port that both want.
 */
public record BurstSnippetGenerator(Helpers helpers, long seed) {
    /** Readings are per link. Empty unless the chain, the trigger and the burst can share one register file. */
    public Optional<Snippet> of(
            InstructionTemplate template,
            OperandPath path,
            int steps,
            InstructionTemplate trigger,
            MixSnippetGenerator.Part burst) {
        InstructionTemplate blocker = burst.template();
        if (Stream.of(template, trigger, blocker)
                .flatMap(each -> each.variables().stream())
                .anyMatch(variable -> variable.isFixed() && variable.reads())) {
            return Optional.empty();
        }
        RegisterAllocator allocation = new RegisterAllocator(template, helpers.reserved(), seed);
        List<Register> chain =
                MixSnippetGenerator.joinedEnds(template, path, allocation).orElse(null);
        List<Register> triggering = chain == null ? null : fedBy(chain.get(path.in()), trigger, allocation);
        if (chain == null || triggering == null) {
            return Optional.empty();
        }
        OperandPath through = OperandPath.of(trigger).getFirst();
        List<Register> blocking = fedBy(triggering.get(through.out()), blocker, allocation);
        // The steps are written for the template's own encoding and width.
        var carrier = new Helpers.Placed(template.variable(path.in()), chain.get(path.in()));
        Optional<Helpers.Helper> delay =
                helpers.link(carrier, carrier, steps).filter(link -> link.hops().size() == steps);
        if (blocking == null || delay.isEmpty()) {
            return Optional.empty();
        }
        SnippetBuilder body = new SnippetBuilder(template, helpers, 0);
        body.start(carrier.register(), carrier.variable().value());
        body.add(copies(trigger, triggering, 1));
        body.add(delay.get());
        body.add(copies(blocker, blocking, burst.count()));
        body.copy(chain, 0);
        List<Register> tail = new ArrayList<>(triggering);
        tail.set(through.out(), triggering.get(through.in()));
        body.add(copies(trigger, tail, 1));
        return Optional.of(body.snippet(
                "after " + steps + " steps, against " + burst.count() + " "
                        + blocker.opcode().name(),
                false));
    }

    /** Registers for a template, with a name of {@code source} in an input that it does not write; null if it has none. */
    private static @Nullable List<Register> fedBy(
            Register source, InstructionTemplate template, RegisterAllocator allocation) {
        for (int input = 0; input < template.variables().size(); input++) {
            Variable variable = template.variable(input);
            Optional<Register> alias =
                    variable.choices().stream().filter(source::overlaps).findFirst();
            if (!variable.writes() && variable.takesResults() && alias.isPresent()) {
                List<Register> registers = allocation.takeAll(template, Set.of(input));
                registers.set(input, alias.get());
                return registers;
            }
        }
        return null;
    }

    private Helpers.Helper copies(InstructionTemplate template, List<Register> registers, int count) {
        SnippetBuilder body = new SnippetBuilder(template, helpers, 0);
        IntStream.range(0, count).forEach(_ -> body.copy(registers, 0));
        Snippet snippet = body.snippet("", false);
        return new Helpers.Helper(snippet.body(), snippet.setup().registers(), List.of());
    }
}
