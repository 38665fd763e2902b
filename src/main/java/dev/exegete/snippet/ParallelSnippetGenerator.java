package dev.exegete.snippet;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Snippet;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Builds runs of independent copies: each has its own output registers and memory, and inputs that nobody writes. */
public record ParallelSnippetGenerator(Helpers helpers, long seed) {
    /**
     * A run of copies.
     *
     * @param breakers instructions per copy that are there only to break dependencies
     * @param turn after how many copies an output register is used again
     * @param serial whether an implicit operand still passes from each copy to the next
     */
    public record Run(Snippet snippet, int breakers, int turn, boolean serial) {
        public Run with(Snippet newSnippet) {
            return new Run(newSnippet, breakers, turn, serial);
        }
    }

    /**
     * One way to lay copies out.
     *
     * @param turn the most output registers to take turns
     * @param stores the fewest addresses for copies that write memory
     * @param loads the addresses for copies that only read it
     */
    private record Arrangement(String name, int turn, int stores, int loads, int breakerCopies) {}

    /** Twelve divides by any likely number of ports, and 32 addresses hide a read-modify-write at two a cycle. */
    private static final Arrangement USUAL = new Arrangement("", 12, 32, 1, 1);

    private static final Arrangement DOUBLED = new Arrangement(", breakers doubled", 12, 32, 1, 2);

    /** Cores assign ports early and by rule of thumb, so a loop can fall into a rhythm that leaves some idle. */
    private static final List<Arrangement> OTHERS = List.of(
            new Arrangement(", arrangement 2", 11, 16, 1, 1),
            new Arrangement(", arrangement 3", 10, 1, 2, 1),
            new Arrangement(", arrangement 4", 9, 64, 1, 1),
            new Arrangement(", arrangement 5", 13, 48, 3, 1),
            new Arrangement(", arrangement 6", 3, 24, 1, 1));

    /**
     * One run; or two when an implicit operand ties the copies together, with breakers and without. Breakers take
     * variables, and some such dependencies cost nothing, so only timing tells which is the better.
     */
    public List<Run> of(InstructionTemplate template) {
        boolean tied = template.variables().stream()
                .anyMatch(variable -> isCarried(variable) && variable.role() != Variable.Role.EXACT);
        return tied
                ? List.of(run(template, USUAL, true, false), run(template, USUAL, false, true))
                : List.of(run(template, USUAL, false, false));
    }

    /** The same copies as in a run from {@link #of}, laid out in other ways. */
    public List<Run> rearranged(InstructionTemplate template, Run usual) {
        Map<List<Code>, Run> distinct = new LinkedHashMap<>();
        for (Arrangement arrangement : OTHERS) {
            Run run = run(template, arrangement, !usual.serial(), usual.serial());
            distinct.putIfAbsent(run.snippet().body(), run);
        }
        distinct.remove(usual.snippet().body());
        return List.copyOf(distinct.values());
    }

    /** A run from {@link #of} with each breaker twice. If that is no slower, the breakers are not what limits it. */
    public Snippet withBreakersDoubled(InstructionTemplate template, Run usual) {
        return run(template, DOUBLED, !usual.serial(), usual.serial()).snippet();
    }

    /** One instruction with the given start values, which reports what it leaves in a variable. */
    public Snippet once(InstructionTemplate template, int observed) {
        List<Register> registers = new RegisterAllocator(template, List.of(), seed).takeAll(template, Set.of());
        SnippetBuilder body = new SnippetBuilder(template, helpers, 0);
        body.copy(registers, 0);
        return body.snippet("result", false).observing(List.of(registers.get(observed)));
    }

    /** The instruction as it stands first in a run. */
    public Inst example(InstructionTemplate template) {
        return template.inst(new RegisterAllocator(template, List.of(), seed).takeAll(template, Set.of()), 0);
    }

    private static boolean isCarried(Variable variable) {
        return variable.isFixed() && variable.reads() && variable.writes();
    }

    private Run run(InstructionTemplate template, Arrangement arrangement, boolean breakAll, boolean serial) {
        List<Variable> variables = template.variables();
        boolean keepFlags = template.context().keepsFlags();
        IntPredicate broken = index -> {
            Variable variable = variables.get(index);
            return (variable.role() == Variable.Role.EXACT && variable.reads() && variable.writes())
                    || (breakAll && isCarried(variable));
        };
        SnippetBuilder body = new SnippetBuilder(template, helpers, 0);
        Helpers.Helper sample =
                helpers.breakers(body.placed(broken, RegisterAllocator.anyRegisters(template)), keepFlags);

        RegisterAllocator allocation = new RegisterAllocator(
                template, sample.needs().stream().map(RegisterValue::register).toList(), seed);
        Set<Integer> outputs = new TreeSet<>();
        IntStream.range(0, variables.size())
                .filter(variable -> variables.get(variable).writes()
                        && !variables.get(variable).isFixed())
                .forEach(outputs::add);
        List<List<Register>> turn = turn(template, allocation, outputs, arrangement.turn());

        int loads = template.memory() == null ? 1 : arrangement.loads();
        int addresses = template.writesMemory() ? arrangement.stores() : loads;
        int copies = turn.size() * Math.ceilDiv(addresses, turn.size());
        for (int copy = 0; copy < copies; copy++) {
            List<Register> registers = turn.get(copy % turn.size());
            Helpers.Helper breakers = helpers.breakers(body.placed(broken, registers), keepFlags);
            Collections.nCopies(arrangement.breakerCopies(), breakers).forEach(body::add);
            body.copy(registers, copy % addresses * template.stride());
        }
        IntPredicate advanced =
                variable -> variables.get(variable).role() == Variable.Role.POINTER && !broken.test(variable);
        body.addPerTrip(helpers.breakers(
                turn.stream()
                        .flatMap(registers -> body.placed(advanced, registers).stream())
                        .distinct()
                        .toList(),
                keepFlags));
        String purpose = (serial ? "throughput without breakers" : "throughput") + arrangement.name();
        return new Run(body.snippet(purpose, false), sample.code().size(), turn.size(), serial);
    }

    /** The registers of each copy, for as many copies as have outputs of their own. */
    private static List<List<Register>> turn(
            InstructionTemplate template, RegisterAllocator allocation, Set<Integer> outputs, int longest) {
        List<Register> shared = allocation.takeAll(template, outputs);
        List<List<Register>> turn = new ArrayList<>();
        do {
            List<Register> registers = new ArrayList<>(shared);
            for (int output : outputs) {
                List<Register> free = allocation.free(template.variable(output));
                if (free.isEmpty()) {
                    return turn;
                }
                registers.set(output, allocation.take(free.getFirst()));
            }
            turn.add(registers);
        } while (!outputs.isEmpty() && turn.size() < longest);
        return turn;
    }
}
