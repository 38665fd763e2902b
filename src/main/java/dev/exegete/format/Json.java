package dev.exegete.format;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.PathLatency;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON spelling of results: keys in snake case, and nothing written for what is unknown. */
public final class Json {
    static final ObjectMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new RequiredKeys())
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .withConfigOverride(
                    List.class,
                    lists -> lists.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY, Nulls.FAIL)))
            .withConfigOverride(Map.class, maps -> maps.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
            .addMixIn(PathLatency.class, StoredPath.Mixin.class)
            .addMixIn(LoopResult.class, StoredLoop.Mixin.class)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    /** On one line. */
    public static String of(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The same, without holding all of the text. The writer stays open. */
    public static void write(Object value, Writer out) throws IOException {
        MAPPER.writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET).writeValue(out, value);
    }

    /** For a page: figures to the digits that it shows, and estimates without their origin. */
    public static void writeBrief(Object value, Writer out) throws IOException {
        JsonSerializer<Double> rounding = new JsonSerializer<>() {
            @Override
            public void serialize(Double number, JsonGenerator json, SerializerProvider unused) throws IOException {
                double scale = Math.abs(number) < 1 ? 1000 : 100;
                json.writeNumber(Math.round(number * scale) / scale);
            }
        };
        ObjectMapper brief = MAPPER.copy()
                .registerModule(
                        new SimpleModule().addSerializer(Double.class, rounding).addSerializer(double.class, rounding));
        brief.configOverride(CycleEstimate.class)
                .setIgnorals(
                        JsonIgnoreProperties.Value.forIgnoredProperties("spread", "experiment", "clock", "samples"));
        brief.writeValue(out, value);
    }

    /** Reads a list that a person wrote, so that an unknown key is a mistake. */
    public static <T> List<T> strictList(Reader in, Class<T> type) throws IOException {
        List<@Nullable T> read = MAPPER.readerForListOf(type)
                .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .readValue(in);
        return Stream.ofNullable(read)
                .flatMap(List::stream)
                .flatMap(Stream::<T>ofNullable)
                .toList();
    }

    /** What is wrong with some JSON, without the names of Java classes where they can be left out. */
    public static String cause(JsonProcessingException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return "unknown key '" + unknown.getPropertyName() + "'";
        }
        if (failure instanceof MismatchedInputException wrong
                && !wrong.getPath().isEmpty()) {
            String key = wrong.getPath().stream()
                    .map(step -> step.getFieldName() == null ? Integer.toString(step.getIndex()) : step.getFieldName())
                    .collect(Collectors.joining("."));
            if (wrong instanceof InvalidNullException && wrong.getPath().size() == 1) {
                return "it lacks " + key;
            }
            return wrong instanceof InvalidFormatException value
                    ? key + " cannot be '" + value.getValue() + "'"
                    : key + " is missing, or of the wrong kind";
        }
        if (failure.getCause() instanceof IllegalArgumentException refused) {
            return String.valueOf(refused.getMessage());
        }
        return failure.getCause() instanceof NullPointerException missing
                ? "it lacks " + missing.getMessage()
                : failure.getOriginalMessage();
    }

    /** The value that some JSON spells; empty if it spells none. */
    public static <T> Optional<T> parse(String json, Class<T> type) {
        try {
            return Optional.ofNullable(MAPPER.readValue(json, type));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
