package dev.exegete.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.PathEnd;
import dev.exegete.measurement.PathKind;
import dev.exegete.measurement.PathLatency;
import dev.exegete.measurement.RegisterFile;
import dev.exegete.measurement.Trial;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link PathLatency} as a RUN file spells it, with the keys of its two ends side by side. */
record StoredPath(
        String variant,
        PathKind kind,
        String from,
        String to,
        @Nullable Integer fromOperand,
        @Nullable Integer toOperand,
        @Nullable RegisterFile fromFile,
        @Nullable RegisterFile toFile,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean fromMerged,
        Trial trial,
        @Nullable CycleEstimate paced) {

    StoredPath {
        Stream.of(variant, kind, from, to, trial)
                .forEach(field -> requireNonNull(field, "variant, kind, from, to or trial"));
    }

    @JsonSerialize(converter = Storing.class)
    @JsonDeserialize(converter = Loading.class)
    interface Mixin {}

    static final class Storing extends StdConverter<PathLatency, StoredPath> {
        @Override
        public StoredPath convert(PathLatency path) {
            PathEnd from = path.from();
            PathEnd to = path.to();
            return new StoredPath(
                    path.variant(),
                    path.kind(),
                    from.name(),
                    to.name(),
                    from.operand(),
                    to.operand(),
                    from.file(),
                    to.file(),
                    from.merged(),
                    path.trial(),
                    path.paced());
        }
    }

    static final class Loading extends StdConverter<StoredPath, PathLatency> {
        @Override
        public PathLatency convert(StoredPath path) {
            return new PathLatency(
                    path.variant,
                    path.kind,
                    new PathEnd(path.from, path.fromOperand, path.fromFile, path.fromMerged),
                    new PathEnd(path.to, path.toOperand, path.toFile, false),
                    path.trial,
                    path.paced);
        }
    }
}
