package dev.exegete.benchmark;

import dev.exegete.measurement.OpcodeResult;
import java.util.List;

/** Some opcodes, parted into those that can be run and the results for those that cannot. */
public record OpcodePlan(List<RunnableOpcode> subjects, List<OpcodeResult> skipped) {}
