package dev.exegete.llvm;

import java.util.HashSet;
import java.util.Set;

/**
 * The machine that Exegete itself runs on, as LLVM sees it.
 *
 * @param features every feature that LLVM can detect, as "+a,-b"
 */
public record Host(String llvmVersion, String triple, String cpu, String features) {
    /** What LLVM calls a CPU that it does not recognise. It has a model all the same, which is some other CPU's. */
    public static final String UNRECOGNISED = "generic";

    /** The features that the CPU has and the kernel has switched on. */
    public Set<String> presentFeatures() {
        Set<String> present = new HashSet<>();
        for (String feature : features.split(",", -1)) {
            if (feature.startsWith("+")) {
                present.add(feature.substring(1));
            }
        }
        return present;
    }
}
