package dev.exegete.tablegen;

import java.util.Collection;
import java.util.List;

/** The spelling that all parts of model.td share. */
final class ModelText {
    /** What the names of all records start with, so that they can stand beside any of LLVM's own. */
    static final String PREFIX = "Ex";

    /** Two classes that put a write on one line. */
    static final String CLASSES = """
            // A write's resources, its latency, the cycles for which it holds each resource, and its uops.
            class ExWriteRes<SchedWrite Write, list<ProcResourceKind> Ports, int Lat, list<int> Res, int UOps>
                : WriteRes<Write, Ports> {
              let Latency = Lat;
              let ReleaseAtCycles = Res;
              let NumMicroOps = UOps;
            }

            class ExSchedWriteRes<list<ProcResourceKind> Ports, int Lat, list<int> Res, int UOps> : SchedWriteRes<Ports> {
              let Latency = Lat;
              let ReleaseAtCycles = Res;
              let NumMicroOps = UOps;
            }
            """;

    private static final String RULE = "//===" + "-".repeat(70) + "===//\n";

    private ModelText() {}

    /** Nothing, if the body is empty. */
    static String section(String body, String... title) {
        return body.isEmpty() ? "" : "\n" + RULE + Records.comment(title) + RULE + "\n" + body.stripTrailing() + "\n";
    }

    static List<String> prefixed(Collection<String> names) {
        return names.stream().map(name -> PREFIX + name).toList();
    }

    /** What both {@link #CLASSES} take. */
    static String arguments(ClassNumbers write) {
        return prefixed(write.uses().keySet()) + ", " + write.latency() + ", "
                + write.uses().values() + ", " + write.uops();
    }

    static String schedWriteRes(ClassNumbers write) {
        return PREFIX + "SchedWriteRes<" + arguments(write) + ">;";
    }
}
