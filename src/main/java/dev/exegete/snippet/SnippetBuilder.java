package dev.exegete.snippet;

import dev.exegete.code.Code;
import dev.exegete.code.Loop;
import dev.exegete.code.MemoryFill;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.code.Timing;
import dev.exegete.code.Value;
import dev.exegete.isa.Helpers;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.llvm.Register;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Collects the copies of one experiment, and the start values that they need. */
final class SnippetBuilder {
    private final InstructionTemplate template;
    private final Helpers helpers;
    private final int spacing;
    private final List<Code> code = new ArrayList<>();
    private final List<Code> perTrip = new ArrayList<>();
    private final List<RegisterValue> values = new ArrayList<>();
    private final List<Register> valued = new ArrayList<>();
    private int copies;
    private int reach;

    /** Each copy is followed by {@code spacing} NOPs. */
    SnippetBuilder(InstructionTemplate template, Helpers helpers, int spacing) {
        this.spacing = spacing;
        this.template = template;
        this.helpers = helpers;
    }

    Helpers.Placed placed(int variable, List<Register> registers) {
        return new Helpers.Placed(template.variable(variable), registers.get(variable));
    }

    /** The variables that pass the test, with their registers. */
    List<Helpers.Placed> placed(IntPredicate which, List<Register> registers) {
        return IntStream.range(0, registers.size())
                .filter(which)
                .mapToObj(variable -> placed(variable, registers))
                .toList();
    }

    /** The first value given to a register stands. */
    void start(Register register, Value value) {
        if (!register.overlapsAny(valued)) {
            valued.add(register);
            values.add(new RegisterValue(register, value));
        }
    }

    void copy(List<Register> registers, int wanted) {
        int offset = template.reachable(wanted);
        for (int variable = 0; variable < registers.size(); variable++) {
            if (template.variable(variable).reads()) {
                start(registers.get(variable), template.variable(variable).value());
            }
        }
        code.addAll(template.context().emit().apply(template.inst(registers, offset)));
        code.addAll(Collections.nCopies(spacing, helpers.nop()));
        copies++;
        reach = Math.max(reach, offset);
    }

    void add(Code piece) {
        code.add(piece);
    }

    void add(Helpers.Helper helper) {
        code.addAll(helper.code());
        need(helper);
    }

    void addPerTrip(Helpers.Helper helper) {
        perTrip.addAll(helper.code());
        need(helper);
    }

    private void need(Helpers.Helper helper) {
        helper.needs().forEach(need -> start(need.register(), need.value()));
    }

    Snippet snippet(String purpose, boolean keepsFlags) {
        template.context().registers().forEach(wanted -> start(wanted.register(), wanted.value()));
        InstructionTemplate.Memory memory = template.memory();
        List<MemoryFill> fills = memory != null && memory.reads()
                ? List.of(new MemoryFill(memory.address(), reach + template.stride(), memory.value()))
                : List.of();
        String variant = template.variant().isEmpty() ? "" : " (" + template.variant() + ")";
        String title =
                template.opcode().name() + variant + " " + purpose + (spacing == 0 ? "" : ", spaced by " + spacing);
        Setup setup = new Setup(List.copyOf(values), fills, List.copyOf(perTrip));
        Loop loop = helpers.loop(keepsFlags || template.context().keepsFlags());
        Snippet snippet = Snippet.of(title, setup, code, copies, loop).with(Timing.ofVectors(template.wideBytes()));
        return template.context().stallsDecoders() ? snippet.compact() : snippet;
    }
}
