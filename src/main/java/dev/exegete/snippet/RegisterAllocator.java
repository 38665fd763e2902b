package dev.exegete.snippet;

import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Hands out registers for one experiment, no two of which overlap. */
final class RegisterAllocator {
    private final long seed;
    private final List<Register> taken;

    /** The template's implicit registers and the {@code reserved} ones are never handed out. */
    RegisterAllocator(InstructionTemplate template, List<Register> reserved, long seed) {
        this.seed = seed;
        this.taken = new ArrayList<>(reserved);
        template.variables().stream().filter(Variable::isFixed).forEach(variable -> taken.add(variable.firstChoice()));
    }

    /** A register for each variable, for code that is looked at and not run. */
    static List<Register> anyRegisters(InstructionTemplate template) {
        return template.variables().stream()
                .map(variable -> variable.firstChoice())
                .toList();
    }

    /** The variable's choices that are still free, starting at a place that the seed decides. */
    List<Register> free(Variable variable) {
        List<Register> free = new ArrayList<>(variable.choices().size());
        for (Register register : variable.choices()) {
            if (isFree(register)) {
                free.add(register);
            }
        }
        Collections.rotate(free, free.isEmpty() ? 0 : Math.floorMod(seed, free.size()));
        return free;
    }

    boolean isFree(Register register) {
        return !register.overlapsAny(taken);
    }

    Register take(Variable variable) {
        return variable.isFixed() ? variable.firstChoice() : take(free(variable).getFirst());
    }

    Register take(Register register) {
        taken.add(register);
        return register;
    }

    /** A register for each variable, or {@link Register#NONE} for those in {@code later}. */
    List<Register> takeAll(InstructionTemplate template, Set<Integer> later) {
        List<Variable> variables = template.variables();
        List<Register> registers = new ArrayList<>(Collections.nCopies(variables.size(), Register.NONE));
        narrowestFirst(variables).stream()
                .filter(variable -> !later.contains(variable))
                .forEach(variable -> registers.set(variable, take(variables.get(variable))));
        return registers;
    }

    /** The places of some variables, in the order in which they get registers. */
    static List<Integer> narrowestFirst(List<Variable> variables) {
        ToIntFunction<Integer> choices =
                variable -> variables.get(variable).choices().size();
        return IntStream.range(0, variables.size())
                .boxed()
                .sorted(Comparator.comparingInt(choices))
                .toList();
    }
}
