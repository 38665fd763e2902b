package dev.exegete.analysis;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.Reason;
import dev.exegete.measurement.Status;
import dev.exegete.measurement.Trial;
import dev.exegete.scheduling.Resolution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Pairs the figures of a RUN file's opcode with the model's. */
final class RunObservations {
    private static final Resolution UNKNOWN = new Resolution(0, null, true, null);

    private final ProcessorModel model;
    private final OpcodeResult result;
    private final Instruction example;
    private final Map<String, Instruction> variants = new HashMap<>();

    RunObservations(ProcessorModel model, OpcodeResult result, Instruction example) {
        this.model = model;
        this.result = result;
        this.example = example;
        if (example.resolution().variant()) {
            result.throughputs().stream()
                    .skip(1)
                    .forEach(other -> variants.put(
                            other.variant(),
                            asItRan(other).orElse(new Instruction(example.inst(), example.opcode(), UNKNOWN))));
        }
    }

    /** Empty if this LLVM does not know the variant's instruction. */
    private Optional<Instruction> asItRan(OpcodeResult.Throughput variant) {
        String operands = variant.operands();
        try {
            return (operands == null
                            ? assembled(variant.trial())
                            : Optional.of(model.llvm().read(operands)))
                    .map(inst -> model.resolve(List.of(inst)).getFirst());
        } catch (LlvmException | BadInputException e) {
            return Optional.empty();
        }
    }

    /** A file of format 1 has a variant's instruction only within the code that ran. */
    private Optional<Inst> assembled(Trial trial) {
        Llvm llvm = model.llvm();
        return trial.source().stream()
                .flatMap(loop -> llvm
                        .decode(llvm.assemble(String.join("\n", loop.code()), 0, null)
                                .text())
                        .stream())
                .map(Decoded::inst)
                .filter(inst -> inst.opcode() == example.inst().opcode())
                .findFirst();
    }

    /** The instruction of each variant, the usual one first. */
    Map<String, Instruction> instructions() {
        Map<String, Instruction> all = new LinkedHashMap<>();
        result.throughputs().forEach(rate -> all.put(rate.variant(), variants.getOrDefault(rate.variant(), example)));
        return all.isEmpty() ? Map.of("", example) : all;
    }

    List<Observation> all() {
        List<Observation> observations = new ArrayList<>();
        for (PathLatency path : result.paths()) {
            Instruction instruction = variants.getOrDefault(path.variant(), example);
            var ends = new OperandPaths(model.llvm().tables(), instruction, result.paths());
            observations.add(
                    observed(Subject.of(path), instruction, path.trial().withoutConvention(), ends.expected(path)));
        }
        for (OpcodeResult.Throughput rate : result.throughputs()) {
            Instruction instruction = variants.getOrDefault(rate.variant(), example);
            List<Expectation> expected =
                    Expectation.throughput(instruction.resolution().described());
            Subject subject = Subject.of(Quantity.INVERSE_THROUGHPUT, "", rate.variant());
            observations.add(observed(subject, instruction, rate.trial(), expected));
        }
        return observations;
    }

    /** None of an unstable opcode's figures is trusted, since a steady loop may be one that other processes contradict. */
    private Observation observed(Subject subject, Instruction instruction, Trial trial, List<Expectation> expected) {
        boolean unstable =
                trial.status() == Status.UNSTABLE || (result.status() == Status.UNSTABLE && trial.estimate() != null);
        Verdict independent = trial.reason() == Reason.INDEPENDENT ? Verdict.INDEPENDENT : null;
        Verdict foregone = unstable ? Verdict.UNSTABLE : independent;
        return new Observation(
                subject,
                instruction.resolution(),
                trial.estimate() == null ? null : trial.estimate().coveringProcesses(),
                foregone,
                expected,
                trial.detail(),
                trial.evidence().stream()
                        .map(loop -> Comparison.Loop.of(loop.code(), loop.samples()))
                        .toList());
    }
}
