package dev.exegete.ports;

import static java.util.Objects.requireNonNull;

import dev.exegete.benchmark.Repeater;
import dev.exegete.benchmark.RunnableOpcode;
import dev.exegete.code.Setup;
import dev.exegete.code.Snippet;
import dev.exegete.failure.BadInputException;
import dev.exegete.failure.EnvironmentException;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortMap;
import dev.exegete.measurement.PortUsage;
import dev.exegete.model.SchedClass;
import dev.exegete.sampling.Reading;
import dev.exegete.target.InstructionTemplate;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Some measured opcodes, made ready for the experiments that find ports. */
final class ProfiledOpcodes {
    private final PortExperiments experiments;
    private final Map<String, InstructionTemplate> templates = new HashMap<>();
    private final Map<String, Profile> profiles = new LinkedHashMap<>();

    /** {@code results} has those of the subjects by key. */
    ProfiledOpcodes(PortExperiments experiments, List<RunnableOpcode> subjects, Map<String, OpcodeResult> results) {
        this.experiments = experiments;
        Profiles reader = new Profiles(experiments.target().helpers());
        for (RunnableOpcode subject : subjects) {
            templates.put(subject.key(), subject.templates().getFirst());
            reader.of(subject, requireNonNull(results.get(subject.key())))
                    .ifPresent(profile -> profiles.put(profile.key(), profile));
        }
    }

    Optional<Profile> profile(String key) {
        return Optional.ofNullable(profiles.get(key));
    }

    /** Learns the map from these opcodes. */
    PortMap survey() {
        Map<String, SchedClass> classes = classes();
        var names = new PortNames(experiments.resources(), key -> Optional.ofNullable(classes.get(key)));
        Core core = core(templates);
        Snippet nops = Snippet.of(
                "NOPs",
                Setup.of(List.of()),
                List.of(experiments.target().helpers().nop()),
                1,
                experiments.target().helpers().loop(false));
        Reading reading = new Repeater(experiments.runner(), experiments.effort())
                .read(List.of(nops))
                .getFirst();
        return reading.timed()
                .filter(_ -> reading instanceof Reading.Steady)
                .map(times -> 1 / times.median())
                .flatMap(width -> new Survey(core, width, names).of(List.copyOf(profiles.values())))
                .orElseThrow(
                        () -> new EnvironmentException(
                                "no instruction was seen to keep a port busy, so ports cannot be inferred; 'exegete doctor' shows whether this machine is too noisy"));
    }

    /** A core that knows these opcodes and the map's own. */
    Core core(PortMap map) {
        Map<String, InstructionTemplate> all = new HashMap<>(templates);
        experiments
                .catalog()
                .named(map.opcodes())
                .forEach(subject -> all.put(subject.name(), subject.templates().getFirst()));
        List<String> missing =
                map.opcodes().stream().filter(name -> !all.containsKey(name)).toList();
        if (!missing.isEmpty()) {
            throw new BadInputException(
                    "the port map needs " + String.join(", ", missing) + ", which cannot be run here");
        }
        return core(all);
    }

    private Core core(Map<String, InstructionTemplate> known) {
        return new TimedCore(
                experiments.runner(),
                experiments.effort(),
                experiments.target().helpers(),
                experiments.seed(),
                known,
                List.copyOf(profiles.values()));
    }

    /** What the self-check draws from: each opcode that has a profile and an inferred usage among the results. */
    List<SelfCheck.Entry> entries(Map<String, OpcodeResult> results) {
        Map<String, SchedClass> classes = classes();
        return profiles.values().stream()
                .flatMap(profile -> requireNonNull(results.get(profile.key())).usage(PortUsage.Source.INFERRED).stream()
                        .map(usage ->
                                new SelfCheck.Entry(profile, usage, Optional.ofNullable(classes.get(profile.key())))))
                .toList();
    }

    private Map<String, SchedClass> classes() {
        Iterator<Optional<SchedClass>> found = experiments
                .catalog()
                .classes(profiles.keySet().stream()
                        .map(key -> requireNonNull(templates.get(key)))
                        .toList())
                .iterator();
        Map<String, SchedClass> classes = new HashMap<>();
        profiles.keySet().forEach(key -> found.next().ifPresent(model -> classes.put(key, model)));
        return classes;
    }
}
