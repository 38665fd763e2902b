package dev.exegete.isa.x86;

import static java.util.Objects.requireNonNull;

import com.github.icedland.iced.x86.CpuidFeature;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import dev.exegete.isa.Skip;
import dev.exegete.measurement.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** Decides beforehand which instructions cannot be run here, and why. */
final class OpcodeFilter {
    static final Skip TRANSFERS =
            new Skip(Reason.CONTROL_TRANSFER, "a call, return or indirect jump costs what its prediction does");
    static final Skip KERNELS =
            new Skip(Reason.PRIVILEGED, "it belongs to the kernel, or the kernel must switch it on");

    private static final Skip EMULATED =
            new Skip(Reason.PRIVILEGED, "the kernel traps and emulates it, so its time is the kernel's");
    private static final Skip WAITS = new Skip(Reason.UNSAFE, "it waits for an event");

    /** What neither privilege level nor control flow gives away. */
    private static final Map<Integer, Skip> EXCLUDED = Map.of(
            Mnemonic.SGDT, EMULATED,
            Mnemonic.SIDT, EMULATED,
            Mnemonic.SLDT, EMULATED,
            Mnemonic.SMSW, EMULATED,
            Mnemonic.STR, EMULATED,
            Mnemonic.MWAITX, WAITS,
            Mnemonic.UMWAIT, WAITS,
            Mnemonic.TPAUSE, WAITS,
            Mnemonic.LSS, new Skip(Reason.UNSAFE, "it replaces the stack segment"),
            Mnemonic.XEND, new Skip(Reason.UNSAFE, "it faults outside a transaction"));

    private final Set<String> features;
    private final Map<Integer, String> needs = new HashMap<>();

    OpcodeFilter(Set<String> features) {
        this.features = features;
        Properties listed = new Properties();
        try (InputStream in = requireNonNull(OpcodeFilter.class.getResourceAsStream("extensions.properties"))) {
            listed.load(in);
            for (var constant : CpuidFeature.class.getFields()) {
                String name = constant.getName();
                needs.put(
                        constant.getInt(null),
                        listed.getProperty(name, name.toLowerCase(Locale.ROOT).replace("_", "")));
            }
        } catch (IOException | IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    Optional<Skip> objection(Instruction decoded) {
        if (decoded.isPrivileged()) {
            return skip(Reason.PRIVILEGED, "only the kernel may run it");
        }
        for (int feature : decoded.getCpuidFeatures()) {
            String need = requireNonNull(needs.get(feature));
            if (need.equals("kernel")) {
                return Optional.of(KERNELS);
            }
            if (!need.equals("always") && !features.contains(need)) {
                return Optional.of(lacks(need));
            }
        }
        return switch (decoded.getFlowControl()) {
            case FlowControl.CALL, FlowControl.INDIRECT_CALL, FlowControl.INDIRECT_BRANCH, FlowControl.RETURN ->
                Optional.of(TRANSFERS);
            case FlowControl.INTERRUPT, FlowControl.EXCEPTION -> skip(Reason.UNSAFE, "it raises an exception");
            case FlowControl.XBEGIN_XABORT_XEND -> skip(Reason.UNSAFE, "it starts or ends a transaction");
            default -> Optional.ofNullable(EXCLUDED.get(decoded.getMnemonic()));
        };
    }

    static Skip lacks(String feature) {
        return new Skip(Reason.CPU_LACKS, "this CPU lacks " + feature);
    }

    private static Optional<Skip> skip(Reason reason, String detail) {
        return Optional.of(new Skip(reason, detail));
    }
}
