package dev.exegete.llvm;

import static java.util.Objects.requireNonNull;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** What LLVM knows of one subtarget, apart from the rows of its instruction table. */
public final class Tables {
    private final String triple;
    private final String architecture;
    private final String commentMark;
    private final DataModel dataModel;
    private final OptionalInt issueWidth;
    private final Map<String, Boolean> features = new HashMap<>();
    private final List<Register> registers = new ArrayList<>();
    private final Map<String, Register> registersByName = new LinkedHashMap<>();
    private final List<RegisterClass> classes;
    private final List<String> opcodeNames;
    private final Map<String, Integer> opcodesByName = new HashMap<>();

    Tables(Wire.In in) {
        triple = in.text();
        architecture = in.text();
        commentMark = in.text();
        ByteOrder order = in.flag() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        dataModel = new DataModel(order, in.flag() ? Long.BYTES : Integer.BYTES);
        boolean modelled = in.flag();
        int width = in.integer();
        issueWidth = modelled ? OptionalInt.of(width) : OptionalInt.empty();
        for (int left = in.integer(); left > 0; left--) {
            features.put(in.text(), in.flag());
        }
        for (int left = in.integer(); left > 0; left--) {
            String name = in.text();
            int[] units = new int[in.integer()];
            Arrays.setAll(units, _ -> in.integer());
            Register register = registers.isEmpty() ? Register.NONE : new Register(registers.size(), name, units);
            registers.add(register);
            registersByName.put(register.name(), register);
        }
        classes = in.list(() -> new RegisterClass(in.text(), in.list(() -> registers.get(in.integer()))));
        opcodeNames = List.of(in.text().split("\n"));
    }

    /** The normalised triple. */
    public String triple() {
        return triple;
    }

    /** LLVM's name for the triple's first part, such as {@code x86_64}. */
    public String architecture() {
        return architecture;
    }

    /** What starts a comment in this target's assembly. */
    public String commentMark() {
        return commentMark;
    }

    /** The uops per cycle in the CPU's scheduling model; empty when LLVM has no model of it. */
    public OptionalInt issueWidth() {
        return issueWidth;
    }

    public Set<String> knownFeatures() {
        return Collections.unmodifiableSet(features.keySet());
    }

    public Set<String> enabledFeatures() {
        return features.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Names by opcode number. */
    public List<String> opcodeNames() {
        return opcodeNames;
    }

    public synchronized OptionalInt findOpcode(String name) {
        // Filled on first use, since a short run never needs it.
        for (int id = opcodesByName.size(); id < opcodeNames.size(); id++) {
            opcodesByName.put(opcodeNames.get(id), id);
        }
        Integer id = opcodesByName.get(name);
        return id == null ? OptionalInt.empty() : OptionalInt.of(id);
    }

    public DataModel dataModel() {
        return dataModel;
    }

    public Set<String> registerNames() {
        return Collections.unmodifiableSet(registersByName.keySet());
    }

    public Optional<Register> findRegister(String name) {
        return Optional.ofNullable(registersByName.get(name));
    }

    /** A register that the target is known to have. */
    public Register register(String name) {
        return requireNonNull(registersByName.get(name), name);
    }

    /** A class that the target is known to have. */
    public RegisterClass registerClass(String name) {
        return classes.stream()
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    Register registerAt(int id) {
        return registers.get(id);
    }

    RegisterClass classAt(int id) {
        return classes.get(id);
    }
}
