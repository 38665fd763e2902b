package dev.exegete.scheduling;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scheduling model that was built from measurements.
 *
 * @param cpu LLVM's name for the CPU whose model is the base
 * @param core the properties that it uses, measured or taken from the base
 * @param resources ports, groups of them, and other limits
 * @param baseResources the resource here that stands for each of the base's
 */
public record GeneratedModel(
        int format,
        String triple,
        String cpu,
        List<String> mattr,
        String llvm,
        String measuredOn,
        List<CoreFigure> core,
        List<Resource> resources,
        Map<String, String> baseResources,
        List<Behaviour> classes,
        Map<String, Assignment> opcodes) {
    public static final int FORMAT = 1;

    /** MCA has a bit for each resource in a word of 64, of which one is invalid and two are the queues. */
    public static final int MOST_RESOURCES = 61;

    /** With a digit for each port after it, the name of a set of them. */
    public static final String PORT = "Port";

    /** The group of all ports, whose buffer is the scheduler. */
    public static final String SCHEDULER = "PortAny";

    public static final String LOAD_QUEUE = "LoadQueue";
    public static final String STORE_QUEUE = "StoreQueue";

    private static final int MOST_UNITS = 32;
    private static final Pattern NAME = Pattern.compile("[A-Za-z]\\w*");

    public GeneratedModel {
        Stream.of(triple, cpu, llvm, measuredOn)
                .forEach(field -> requireNonNull(field, "triple, cpu, llvm or measured_on"));
        Set<String> names = resources.stream().map(Resource::name).collect(Collectors.toSet());
        Set<String> ports = resources.stream()
                .filter(each -> each.members().isEmpty())
                .map(Resource::name)
                .collect(Collectors.toSet());
        check(CoreFigure.find(core, CoreProperty.DISPATCH_WIDTH).orElse(0) >= 1, "it has no dispatch width");
        check(resources.size() <= MOST_RESOURCES, "it has more than " + MOST_RESOURCES + " resources");
        check(
                names.size() == resources.size() && resources.stream().allMatch(each -> isWellFormed(each, ports)),
                "a resource is not well formed");
        check(
                names.containsAll(baseResources.values())
                        && classes.stream()
                                .flatMap(each -> each.uses().stream())
                                .allMatch(use -> names.contains(use.resource())),
                "it uses a resource that it does not define");
        check(
                opcodes.values().stream()
                        .flatMap(each -> requireNonNull(each, "a class for an opcode").behaviours().stream())
                        .allMatch(number -> number >= 0 && number < classes.size()),
                "an opcode has a class that it does not define");
    }

    private static boolean isWellFormed(Resource resource, Set<String> ports) {
        return NAME.matcher(resource.name()).matches()
                && resource.units() >= 1
                && resource.units() <= MOST_UNITS
                && resource.parent() == null
                && ports.containsAll(resource.members())
                && (resource.members().isEmpty() || resource.members().size() == resource.units());
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    /** A property as a whole number; zero if the model does without it. */
    public int whole(CoreProperty property) {
        return CoreFigure.whole(core, property);
    }

    /** The resources as LLVM gets them: these, and the queues whose sizes are known. */
    public List<Resource> withQueues() {
        return Stream.concat(
                        resources.stream(),
                        Stream.of(LOAD_QUEUE, STORE_QUEUE)
                                .filter(queue -> buffer(queue) > 0)
                                .map(queue -> new Resource(queue, 1, List.of(), null)))
                .toList();
    }

    /** The entries of a resource's buffer; zero if it has none of its own. */
    public int buffer(String resource) {
        return switch (resource) {
            case SCHEDULER -> whole(CoreProperty.SCHEDULER);
            case LOAD_QUEUE -> whole(CoreProperty.LOAD_QUEUE);
            case STORE_QUEUE -> whole(CoreProperty.STORE_QUEUE);
            default -> 0;
        };
    }
}
