package dev.exegete.input;

import dev.exegete.binary.UnreadText;
import dev.exegete.code.AddressSpace;
import dev.exegete.failure.BadInputException;
import dev.exegete.format.TextInput;
import dev.exegete.isa.Syntax;
import dev.exegete.isa.UserCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.DataModel;
import dev.exegete.llvm.Llvm;
import dev.exegete.llvm.LlvmException;
import dev.exegete.llvm.ObjectCode;
import dev.exegete.llvm.Tables;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Assembles a file as a whole, so that labels, macros and constants work, and cuts its regions out of the result. */
public final class SnippetFile {
    private static final String MARKS = ".exegete_marks";
    private static final long DATA_ADDRESS = 0x3000_0000L;
    private static final int MARK_BYTES = 4;
    private static final String THUMB = "thumb-mode";
    private static final Pattern TO_THUMB = Pattern.compile("(?m)^\\h*\\.(thumb(_func)?|code\\h+16)\\b");
    private static final Pattern TO_ARM = Pattern.compile("(?m)^\\h*\\.(arm|code\\h+32)\\b");
    private static final Pattern INCLUDE = Pattern.compile("(?i)\\.include\\s*\"([ !#-~]+)\"");

    private final String name;
    private final ObjectCode object;
    private final Annotations annotations;
    private final DataModel model;

    private SnippetFile(String name, ObjectCode object, Annotations annotations, DataModel model) {
        this.model = model;
        this.name = name;
        this.object = object;
        this.annotations = annotations;
    }

    /**
     * One snippet for each region, or for all of the code if there are none.
     *
     * @param includeFolder where included files are looked for; null refuses them
     */
    public static List<UserSnippet> read(
            String name, InputStream in, Llvm llvm, Syntax syntax, @Nullable Path includeFolder) throws IOException {
        List<UserSnippet> snippets = readPossiblyEmpty(name, in, llvm, syntax, includeFolder);
        if (snippets.isEmpty()) {
            throw new BadInputException(name + " holds no instructions");
        }
        return snippets;
    }

    /** As {@link #read}, but a file with no instructions gives no snippets. */
    public static List<UserSnippet> readPossiblyEmpty(
            String name, InputStream in, Llvm llvm, Syntax syntax, @Nullable Path includeFolder) throws IOException {
        String text = TextInput.whole(in, Limits.SOURCE_BYTES);
        if (text.indexOf('\0') >= 0) {
            throw new BadInputException(
                    name + " is not assembly text, or is UTF-16 without a byte-order mark: it holds a zero byte");
        }
        checkState(name, text, llvm.tables());
        SourceText source = new SourceText(name, text, llvm.tables(), includeFolder != null);
        // Each label's section and offset come back as a relocation in a section of their own.
        StringBuilder assembly = new StringBuilder(source.assembly()).append("\n.section " + MARKS + ", \"a\"\n");
        source.regions().forEach(region -> assembly.append(".4byte " + region.begin() + ", " + region.end() + "\n"));
        List<Integer> dialects = syntax.dialects(withIncluded(source.assembly(), includeFolder));
        ObjectCode object;
        try {
            object = assemble(name, assembly.toString(), llvm, dialects, includeFolder);
        } catch (BadInputException e) {
            throw explained(name, text.lines().toList(), e);
        }
        SnippetFile file = new SnippetFile(
                name, object, source.annotations(), llvm.tables().dataModel());
        List<UserSnippet> snippets = source.regions().isEmpty()
                ? file.whole().stream().toList()
                : IntStream.range(0, source.regions().size())
                        .mapToObj(i -> file.region(source.regions().get(i).name(), i))
                        .toList();
        for (UserSnippet snippet : snippets) {
            try {
                WholeCode.checkEnd(snippet.code(), llvm, syntax);
            } catch (BadInputException e) {
                throw e.at(snippet.name());
            }
        }
        return snippets;
    }

    /** The files that a text includes show its dialect too. The assembler reports those that cannot be read. */
    private static String withIncluded(String text, @Nullable Path folder) throws IOException {
        StringBuilder all = new StringBuilder(text);
        Set<String> seen = new HashSet<>();
        Matcher include = INCLUDE.matcher(all);
        int from = 0;
        while (folder != null && all.length() < Limits.SOURCE_BYTES && include.find(from)) {
            from = include.end();
            Path file = folder.resolve(include.group(1));
            if (seen.add(include.group(1)) && Files.isRegularFile(file) && Files.isReadable(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    all.append('\n').append(new String(in.readNBytes(Limits.SOURCE_BYTES), StandardCharsets.UTF_8));
                }
            }
        }
        return all.toString();
    }

    /** What the text is, if it is no assembly at all. */
    private static BadInputException explained(String name, List<String> lines, BadInputException error) {
        Optional<String> kind = UnreadText.isListing(lines)
                ? Optional.of("it is a listing, which 'exegete loops' reads; a snippet is plain assembly")
                : UnreadText.explain(lines);
        return kind.map(what -> new BadInputException(name + ": " + what, error))
                .orElse(error);
    }

    /** Tries each dialect in turn. If all fail, the error is that of the likeliest. */
    private static ObjectCode assemble(
            String name, String text, Llvm llvm, List<Integer> dialects, @Nullable Path includeFolder) {
        List<LlvmException> errors = new ArrayList<>();
        for (int dialect : dialects) {
            try {
                return llvm.assembleBounded(text, dialect, includeFolder);
            } catch (LlvmException e) {
                errors.add(e);
                if (e.line().isEmpty()) {
                    break; // LLVM ran into a limit, and would again.
                }
            }
        }
        LlvmException first = errors.getFirst();
        throw new BadInputException(
                name + (first.line().isPresent() ? ":" + first.line().getAsInt() : "") + ": " + first.reason(), first);
    }

    /** Bytes do not say whether they are Arm or Thumb, and are decoded as the triple has it. */
    private static void checkState(String name, String text, Tables tables) {
        if (!tables.knownFeatures().contains(THUMB)) {
            return;
        }
        boolean thumb = tables.enabledFeatures().contains(THUMB);
        Matcher other = (thumb ? TO_ARM : TO_THUMB).matcher(text);
        if (other.find()) {
            throw new BadInputException(
                    name + ":" + text.substring(0, other.end()).lines().count()
                            + ": this code needs an --mtriple that starts with " + (thumb ? "arm" : "thumb"));
        }
    }

    private Optional<UserSnippet> whole() {
        List<ObjectCode.Section> code = object.sections().stream()
                .filter(section -> section.executable() && section.size() > 0)
                .toList();

        if (code.size() > 1) {
            throw new BadInputException(name + " has code in " + code.size()
                    + " sections; mark what to measure with LLVM-MCA-BEGIN and LLVM-MCA-END");
        }
        return code.stream().findFirst().map(section -> cut(name, section, 0, (int) section.size()));
    }

    private UserSnippet region(String title, int number) {
        String label = name + ":" + title;
        ObjectCode.Section marks = object.sections().stream()
                .filter(section -> section.name().equals(MARKS))
                .findFirst()
                .orElseThrow();
        List<ObjectCode.Relocation> ends = object.relocations().stream()
                .filter(mark -> mark.section() == marks.index() && mark.offset() / (2 * MARK_BYTES) == number)
                .sorted(Comparator.comparingInt(ObjectCode.Relocation::offset))
                .toList();
        // Some 32-bit targets keep the addend in the section instead.
        ByteBuffer inPlace = model.wrap(marks.content().toArray());
        int[] offsets = ends.stream()
                .mapToInt(mark -> (int) (mark.symbolOffset() + mark.addend()) + inPlace.getInt(mark.offset()))
                .toArray();
        if (ends.size() != 2
                || ends.get(0).symbolSection() != ends.get(1).symbolSection()
                || offsets[0] >= offsets[1]) {
            throw new BadInputException(
                    label + ": the region holds no instructions, or does not end in the section that it begins in");
        }
        return cut(label, section(ends.getFirst().symbolSection()).orElseThrow(), offsets[0], offsets[1]);
    }

    private Optional<ObjectCode.Section> section(int index) {
        return object.sections().stream()
                .filter(section -> section.index() == index)
                .findFirst();
    }

    /** Maps the data sections that this code refers to. */
    private UserSnippet cut(String label, ObjectCode.Section code, int from, int to) {
        try {
            Bytes bytes = Limits.code(code.content().slice(from, to));
            AddressSpace memory = annotations.memory();
            Map<Integer, Long> addresses = new HashMap<>();
            List<UserCode.Reference> references = new ArrayList<>();
            for (ObjectCode.Relocation each : object.relocations()) {
                if (each.section() != code.index() || each.offset() < from || each.offset() >= to) {
                    continue;
                }
                Optional<ObjectCode.Section> data =
                        section(each.symbolSection()).filter(section -> !section.executable() && section.size() > 0);
                if (data.isPresent() && !addresses.containsKey(each.symbolSection())) {
                    AddressSpace.Storage storage = storage(data.get(), memory);
                    long room = (long) Math.ceilDiv(storage.extent(), Limits.DATA_BYTES) * Limits.DATA_BYTES;
                    long start = memory.findFree(DATA_ADDRESS, room);
                    addresses.put(each.symbolSection(), start);
                    memory = memory.with(new AddressSpace.Mapping(storage, start));
                }
                Long base = addresses.get(each.symbolSection());
                long offset = each.symbolOffset() + each.addend();
                OptionalLong address = base == null ? OptionalLong.empty() : OptionalLong.of(base + offset);
                OptionalLong inCode =
                        each.symbolSection() == code.index() ? OptionalLong.of(offset - from) : OptionalLong.empty();
                references.add(new UserCode.Reference(
                        each.offset() - from, each.type(), each.addend(), each.symbol(), address, inCode));
            }
            var withData =
                    new Annotations(annotations.registers(), annotations.liveIns(), memory, annotations.loopRegister());
            return new UserSnippet(label, null, bytes, references, withData);
        } catch (BadInputException e) {
            throw e.at(label);
        }
    }

    private static AddressSpace.Storage storage(ObjectCode.Section data, AddressSpace memory) {
        long patterns = data.content().size()
                + memory.storages().stream()
                        .mapToLong(storage -> storage.pattern().size())
                        .sum();
        if (patterns > Limits.DATA_BYTES || data.size() > Limits.MAPPED_BYTES) {
            throw new BadInputException("section " + data.name() + " is too large: the limit is " + Limits.DATA_BYTES
                    + " bytes of data in all, or " + Limits.MAPPED_BYTES + " of zeros");
        }
        return new AddressSpace.Storage(
                data.name(), (int) data.size(), data.content().size() == 0 ? Bytes.ofHex("00") : data.content(), true);
    }
}
