package dev.exegete.binary;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What MSVC writes for {@code /FA}, with or without source and bytes, also as Compiler Explorer shows it. */
final class MsvcListing implements TextReader {
    private static final Pattern CODE = Pattern.compile("(?:'[^']*'|[^;])*+");
    private static final Pattern PROCEDURE =
            Pattern.compile("(?i)([^#/.|].*?) (PROC|ENDP)(?: (?:NEAR|FRAME|PUBLIC|PRIVATE))*");
    private static final Pattern SEGMENT = Pattern.compile("(\\S+) (SEGMENT|ENDS)\\b.*");
    private static final Pattern OWN_LABEL = Pattern.compile("\\s*\\$L[LN]\\d+@\\S*:.*");
    private static final Pattern LABEL = Pattern.compile("([^\\s:]+)::?(?: (.*))?");
    private static final Pattern EQUATE = Pattern.compile("(\\S+) = (-?\\d{1,18})");
    private static final Pattern DATA = Pattern.compile("(?:([^']+?) )?D([BWDQ]) (.*)");
    private static final Pattern VALUE = Pattern.compile("'((?:[^']|'')*+)'|[^,\\s][^,]*");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+|-?0x\\p{XDigit}+");
    private static final Pattern HEX = Pattern.compile("(?<![\\w@$?])(\\d\\p{XDigit}*+)[Hhr]\\b");

    /** An offset, bytes or both, before an instruction. */
    private static final Pattern BYTES = Pattern.compile("^\\s+(?:\\p{XDigit}{5}\\s+)?(?:[0-9a-f]{2}(?:\\s+|$))++");

    private static final Pattern IGNORED =
            Pattern.compile("(?i)(PUBLIC|EXTRN|COMM|include\\w*|TITLE|ORG|END)\\b.*|[.#].*");
    private static final Pattern POOLED = Pattern.compile("__(real|[xyz]mm|mask)@.*");
    private static final Pattern MNEMONIC = Pattern.compile("((?:(?:lock|rep\\w*) )?\\S+) ?(.*)");

    /** What says which kind of operand follows, the symbol or number, a displacement, and the registers of an address. */
    private static final Pattern OPERAND = Pattern.compile(
            "(?i)(\\w+ (?:PTR|BCST) |SHORT |OFFSET )?(?:FLAT:)?([a-z]s:)?(.*?)([-+]\\d+)?(?:\\[([^\\[\\]]*)\\])?( ?\\{.*\\})?");

    private static final Pattern REGISTER =
            Pattern.compile("(?i)[re]?([abcd]x|[sd]il?|[sb]pl?)|[abcd][lh]|r\\d+[bwd]?|([xyzt]?mm|k)\\d+|ST\\(\\d\\)|");

    @Override
    public boolean recognises(List<String> lines) {
        return lines.stream()
                .anyMatch(line -> OWN_LABEL.matcher(line).matches()
                        || (line.contains("PROC")
                                && PROCEDURE.matcher(code(line)).matches()));
    }

    private static String code(String line) {
        Matcher code = CODE.matcher(BYTES.matcher(line).replaceFirst(""));
        return code.lookingAt() ? code.group().strip().replaceAll("\\s+", " ") : "";
    }

    /** For data whose size has one of MASM's letters. */
    static String directive(String letter) {
        return List.of(".byte", ".2byte", ".4byte", ".8byte").get("bwdq".indexOf(letter.toLowerCase(Locale.ROOT)));
    }

    @Override
    public List<AssemblyText.Statement> statements(List<String> lines, CodeFile.Candidate target) {
        Reading reading = new Reading(lines, target);
        return IntStream.range(0, lines.size()).mapToObj(reading::statement).toList();
    }

    /** One pass over a listing, line by line. */
    private static final class Reading {
        private final List<String> lines;
        private final CodeFile.Candidate target;
        private final Map<String, String> equates = new HashMap<>();
        private final Set<String> defined = new HashSet<>();

        /** By the line at which their procedure begins, since their names come again in the next. */
        private final Map<Integer, Set<String>> labels = new HashMap<>();

        private int procedure = -1;
        private boolean within;
        private String segment = "";
        private boolean constant;
        private boolean afterCode;

        Reading(List<String> lines, CodeFile.Candidate target) {
            this.lines = lines;
            this.target = target;
            int start = -1;
            for (int at = 0; at < lines.size(); at++) {
                Matcher label = LABEL.matcher(code(lines.get(at)));
                if (PROCEDURE.matcher(code(lines.get(at))).matches()) {
                    start = at;
                } else if (label.matches()) {
                    labels.computeIfAbsent(start, _ -> new HashSet<>()).add(label.group(1));
                }
            }
            within = labels.containsKey(-1) && lines.stream().noneMatch(line -> line.contains("PROC"));
        }

        AssemblyText.Statement statement(int at) {
            String code = code(lines.get(at));
            Matcher bounds = PROCEDURE.matcher(code);
            Matcher segments = SEGMENT.matcher(code);
            Matcher equate = EQUATE.matcher(code);
            Matcher data = DATA.matcher(code);
            Matcher label = LABEL.matcher(code);
            if (code.isEmpty() || IGNORED.matcher(code).matches()) {
                return AssemblyText.Statement.EMPTY;
            }
            if (bounds.matches()) {
                procedure = at;
                within = bounds.group(2).equalsIgnoreCase("PROC");
                return AssemblyText.Statement.of(within ? start(bounds.group(1), at) : "", "");
            }
            if (segments.matches()) {
                segment = segments.group(2).equals("ENDS") ? "" : segments.group(1);
            } else if (equate.matches()) {
                equates.put(equate.group(1), equate.group(2));
            } else if (data.matches()) {
                return data(data);
            } else if (within) {
                String text = label.matches() ? Objects.requireNonNullElse(label.group(2), "") : code;
                afterCode = !text.isEmpty();
                return AssemblyText.Statement.of(
                        label.matches() ? symbol(label.group(1)) + ":" : "", instruction(text));
            }
            return AssemblyText.Statement.EMPTY;
        }

        /** Where Compiler Explorer has put a whole declaration for a symbol, the comment has the function's name. */
        private String start(String symbol, int at) {
            String comment = lines.get(at)
                    .replaceFirst("^[^;]*;?", "")
                    .replaceFirst(", COMDAT\\s*$", "")
                    .strip();
            return AssemblyText.section(at)
                    + AssemblyText.function(symbol.contains("(") && !comment.isEmpty() ? comment : symbol, at)
                    + (defined.add(symbol) ? " " + symbol(symbol) + ":" : "");
        }

        /** Only constants are kept, and prefixes that stand as bytes among instructions. The entries of a jump table are neither. */
        private AssemblyText.Statement data(Matcher data) {
            String name = data.group(1);
            List<String> values = new ArrayList<>();
            Matcher value = VALUE.matcher(data.group(3));
            while (value.find()) {
                if (value.group(1) == null) {
                    values.add(HEX.matcher(value.group().strip()).replaceAll("0x$1"));
                } else {
                    value.group(1).replace("''", "'").chars().forEach(each -> values.add(String.valueOf(each & 0xff)));
                }
            }
            boolean numbers = values.stream().allMatch(NUMBER.asMatchPredicate());
            String text = directive(data.group(2)) + " " + String.join(",", values);
            if (within && name == null) {
                afterCode &= numbers;
                return AssemblyText.Statement.of("", afterCode ? text : "");
            }
            if (name != null) {
                constant = (segment.equals("CONST") || POOLED.matcher(name).matches()) && defined.add(name);
            }
            constant &= numbers;
            String label = name == null ? "" : ".p2align 5; " + symbol(name) + ": ";
            return AssemblyText.Statement.of(constant ? AssemblyText.constant(label + text) : "", "");
        }

        private String instruction(String code) {
            Matcher parts = MNEMONIC.matcher(code);
            if (!parts.matches()) {
                return "";
            }
            if (parts.group(1).equalsIgnoreCase("ALIGN")) {
                return ".balign " + parts.group(2);
            }
            String operands =
                    operands(parts.group(2)).stream().map(this::operand).collect(Collectors.joining(", "));
            return target.syntax().fromMicrosoft((parts.group(1) + " " + operands).strip());
        }

        /** A demangled name has commas of its own, within brackets. */
        private static List<String> operands(String text) {
            List<String> operands = new ArrayList<>();
            int depth = 0;
            int start = 0;
            for (int at = 0; at < text.length(); at++) {
                depth += "(<[".indexOf(text.charAt(at)) < 0 ? 0 : 1;
                depth -= ")>]".indexOf(text.charAt(at)) < 0 ? 0 : 1;
                if (depth == 0 && text.charAt(at) == ',') {
                    operands.add(text.substring(start, at).strip());
                    start = at + 1;
                }
            }
            operands.add(text.substring(start).strip());
            return operands;
        }

        private String operand(String written) {
            String text = HEX.matcher(written).replaceAll("0x$1");
            Matcher parts = OPERAND.matcher(text);
            if (!parts.matches()
                    || REGISTER.matcher(parts.group(3)).matches()
                    || NUMBER.matcher(parts.group(3)).matches()) {
                return text;
            }
            String kind = Objects.requireNonNullElse(parts.group(1), "").replaceFirst("(?i)OFFSET", "offset");
            String name = parts.group(3);
            String place = equates.getOrDefault(name, symbol(name)) + Objects.requireNonNullElse(parts.group(4), "");
            String rest = Objects.requireNonNullElse(parts.group(6), "");
            String override = Objects.requireNonNullElse(parts.group(2), "");
            if (parts.group(5) != null) {
                return kind + override + "[" + parts.group(5) + (place.startsWith("-") ? "" : "+") + place + "]" + rest;
            }
            if (kind.isEmpty() || kind.equals("offset ") || kind.equalsIgnoreCase("SHORT ")) {
                return kind + place;
            }
            boolean relative =
                    override.isEmpty() && target.llvm().tables().dataModel().isWide();
            return kind + override + (relative ? "[rip+" : "[") + place + "]" + rest;
        }

        private String symbol(String name) {
            boolean local = labels.getOrDefault(procedure, Set.of()).contains(name);
            return (local ? ".L" + (procedure + 1) : "") + AssemblyText.symbol(name);
        }
    }
}
