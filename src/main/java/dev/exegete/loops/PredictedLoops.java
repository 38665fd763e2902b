package dev.exegete.loops;

import dev.exegete.binary.FoundLoop;
import dev.exegete.llvm.Bytes;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.LoopWork;
import dev.exegete.semantics.Reference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the loops that are not run their predictions, with what a comparison of two builds needs. */
public record PredictedLoops(LoopResults results) {
    /** Empty for a loop that is to be run. */
    public Optional<List<LoopResult>> of(
            InputLoop each, Assumptions assumptions, List<Assumptions.Footprint> footprints) {
        Optional<String> unresolved = references(each.loop())
                .flatMap(place -> each.loop().function().file().unresolved(place).stream())
                .findFirst();
        boolean runs = results.loops().isPresent() || results.snippets().isPresent();
        if (runs && unresolved.isEmpty()) {
            return Optional.empty();
        }
        var predictions = new LoopResults(
                results.llvm(), results.predictor(), Optional.empty(), Optional.empty(), results.effort());
        Optional<String> why = unresolved
                .filter(_ -> runs)
                .map(type -> "it is not run, since only a linker resolves its " + type + "; pass the linked file");
        return Optional.of(predictions.of(each.input(), each.loop(), assumptions, footprints).stream()
                .map(result -> completed(result, each.loop(), why))
                .toList());
    }

    /** With the work that a target's semantics derive. No prediction depends on the place in a cache line. */
    public static LoopResult weighed(LoopResult predicted, LoopWork derived) {
        LoopWork own = predicted.work();
        return predicted.withWork(new LoopWork(
                derived.digest(),
                0,
                own == null ? null : own.steps(),
                derived.trips(),
                derived.ownTrips(),
                derived.outerCalls()));
    }

    private static Stream<Reference> references(FoundLoop loop) {
        return loop.blocks().stream()
                .flatMap(block -> loop.function().references().subMap(block.start(), block.end()).values().stream());
    }

    private LoopResult completed(LoopResult result, FoundLoop loop, Optional<String> why) {
        Optional<Steps> steps = Optional.ofNullable(result.iteration().encoding())
                .map(encoding -> Steps.of(results.llvm(), Bytes.ofHex(encoding)));
        return new LoopResult(
                        result.site(),
                        why.map(result.iteration()::noted).orElse(result.iteration()),
                        result.footprint(),
                        steps.flatMap(Steps::stride).orElse(null),
                        result.diagnosis(),
                        result.data(),
                        result.listing())
                .withWork(
                        new LoopWork(digest(loop), 0, steps.map(Steps::spelled).orElse(null), null, null, null));
    }

    /** Places within a file move from build to build, so only the symbols of other files are named. */
    private static String digest(FoundLoop loop) {
        Stream<String> code = loop.blocks().stream()
                .map(block ->
                        loop.function().code().slice(block.start(), block.end()).hex());
        Stream<String> names = references(loop).map(Reference::symbol).filter(symbol -> !symbol.startsWith("#"));
        String text = Stream.concat(code, names).collect(Collectors.joining(";"));
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                .toString()
                .replace("-", "");
    }
}
