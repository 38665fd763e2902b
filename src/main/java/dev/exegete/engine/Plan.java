package dev.exegete.engine;

import dev.exegete.llvm.Opcode;
import dev.exegete.results.Labels;
import dev.exegete.results.OpcodeResult;
import dev.exegete.study.Subject;
import dev.exegete.target.Forms;
import dev.exegete.target.Skip;
import java.util.ArrayList;
import java.util.List;

/** Some opcodes, parted into those that can be run and the results for those that cannot. */
public record Plan(List<Subject> subjects, List<OpcodeResult> skipped) {
    private static final int OPCODES_PER_REQUEST = 1000;

    public static Plan of(Machine machine, Selectors.Choice choice) {
        List<Subject> subjects = new ArrayList<>();
        List<OpcodeResult> skipped = new ArrayList<>();
        String selector = choice.line();
        List<Integer> ids = choice.opcodes();
        for (int from = 0; from < ids.size(); from += OPCODES_PER_REQUEST) {
            List<Opcode> opcodes =
                    machine.llvm().describe(ids.subList(from, Math.min(from + OPCODES_PER_REQUEST, ids.size())));
            List<Forms.Answer> answers = machine.target()
                    .forms()
                    .describe(opcodes.stream()
                            .map(opcode -> new Forms.Request(opcode, choice.example()))
                            .toList());
            for (int i = 0; i < opcodes.size(); i++) {
                switch (answers.get(i)) {
                    case Forms.Variants variants -> subjects.add(new Subject(variants.forms(), selector));
                    case Skip skip ->
                        skipped.add(OpcodeResult.skipped(
                                opcodes.get(i).name(), selector, Labels.of(skip.reason()), skip.detail()));
                }
            }
        }
        return new Plan(subjects, skipped);
    }
}
