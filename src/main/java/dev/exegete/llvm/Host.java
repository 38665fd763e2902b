package dev.exegete.llvm;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The machine that Exegete itself runs on, as LLVM sees it.
 *
 * @param cpu LLVM's name for it, by its model number unless its features contradict that
 * @param features every feature that LLVM can detect, as "+a,-b"
 * @param warning says so if they do
 */
public record Host(String llvmVersion, String triple, String cpu, String features, Optional<String> warning) {
    /** What LLVM calls a CPU that it does not recognise. It has a model all the same, which is some other CPU's. */
    public static final String UNRECOGNISED = "generic";

    /** LLVM's lists leave out a feature or two that only some parts of a model have, such as AES on Haswell. */
    private static final int FEATURES_THAT_CONTRADICT = 3;

    /** A CPU that LLVM knows, and its features with commas between them. */
    record KnownCpu(String name, String features) {
        Set<String> among(Set<String> present) {
            Set<String> common = new HashSet<>(List.of(features.split(",", -1)));
            common.retainAll(present);
            return common;
        }
    }

    static Host read(Wire.In in) {
        // conda-forge's LLVM names its packager as the vendor, which says nothing about the machine.
        return new Host(in.text(), in.text().replace("-conda-", "-unknown-"), in.text(), in.text(), Optional.empty())
                .byFeatures(in.list(() -> new KnownCpu(in.text(), in.text())));
    }

    /**
     * A hypervisor may report any model number and hide any feature, but cannot add one. So only the features that are present
     * count: the first CPU that has most of them is taken, if it has all those that the numbered one has, and several more.
     */
    Host byFeatures(List<KnownCpu> known) {
        Set<String> present = presentFeatures();
        Set<String> numbered = known.stream()
                .filter(each -> each.name().equals(cpu))
                .findFirst()
                .map(each -> each.among(present))
                .orElse(present);
        Host best = this;
        int most = numbered.size() + FEATURES_THAT_CONTRADICT - 1;
        for (KnownCpu other : known) {
            Set<String> common = other.among(present);
            if (common.size() > most && common.containsAll(numbered)) {
                most = common.size();
                common.removeAll(numbered);
                String why = "this CPU's model number says " + cpu + ", which lacks its "
                        + String.join(", ", new TreeSet<>(common)) + "; it is taken for " + other.name()
                        + " unless --mcpu names another";
                best = new Host(llvmVersion, triple, other.name(), features, Optional.of(why));
            }
        }
        return best;
    }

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
