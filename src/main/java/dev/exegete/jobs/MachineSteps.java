package dev.exegete.jobs;

import dev.exegete.benchmark.Progress;
import dev.exegete.findings.HostPrograms;
import dev.exegete.format.PortSummary;
import dev.exegete.format.Source;
import dev.exegete.measurement.SnippetResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The stages of {@link CalibrateJob}, each as its own command does it. {@code report} is given the summary of each. */
public record MachineSteps(
        SweepJob sweepJob,
        PortsJob portsJob,
        BlocksJob blocksJob,
        ModelJob modelJob,
        Progress progress,
        Consumer<String> report)
        implements CalibrateJob.Steps {
    @Override
    public String findBlocks() {
        return new SampledBlocks(
                        blocksJob.llvm(),
                        blocksJob.syntax(),
                        blocksJob.predictor(),
                        blocksJob.header().seed())
                .from(HostPrograms.all());
    }

    @Override
    public void sweep(RunOutput output, List<String> match) {
        report.accept(sweepJob.run(output, match, null).text());
    }

    @Override
    public void ports(Path sweep, RunOutput output) {
        PortsJob.Done done = portsJob.run(sweep, output, PortsJob.USUAL_MIXES, modelJob.warn());
        report.accept(PortSummary.coverage(done.usages()));
    }

    @Override
    public boolean blocks(Path blocks, RunOutput output) {
        AtomicBoolean any = new AtomicBoolean();
        progress.begin("blocks", BlocksJob.count(blocks));
        Consumer<SnippetResult> each = result -> {
            any.compareAndSet(false, TimedBlocks.isMeasured(result));
            progress.advance(1);
        };
        report.accept(blocksJob
                .run(Source.of(blocks), Optional.of(output), each, () -> true)
                .text());
        return any.get();
    }

    @Override
    public ModelJob.Done model(ModelJob.Request request) {
        return modelJob.run(request);
    }
}
