package dev.exegete.isa.riscv;

import static java.util.Objects.requireNonNull;

import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Skip;
import dev.exegete.isa.Templates;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.RiscTemplates;
import dev.exegete.llvm.Decoded;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Describes vector opcodes through LLVM's pseudos, which know their register groups, and the rest as on any target. */
final class RvTemplates implements Templates {
    private static final Skip NO_WIDTH =
            new Skip(Reason.CPU_LACKS, "this CPU has no element width for it at this LMUL");

    private final Isa isa;
    private final Tables tables;
    private final Set<String> features;
    private final Generation generation;
    private final RiscTemplates scalar;
    private final Map<String, VectorPseudo> pseudos = new HashMap<>();
    private final Map<String, List<VectorPseudo>> byReal = new HashMap<>();

    RvTemplates(Isa isa, Generation generation) {
        this.isa = isa;
        this.tables = isa.llvm().tables();
        this.features = tables.enabledFeatures();
        this.generation = generation;
        this.scalar = new RiscTemplates(isa, generation);
    }

    @Override
    public synchronized List<Answer> describe(List<Request> requests) {
        if (pseudos.isEmpty()) {
            index();
        }
        Iterator<Answer> plain = scalar.describe(requests.stream()
                        .filter(request -> !isVector(request.opcode()))
                        .toList())
                .iterator();
        List<Request> vectors =
                requests.stream().filter(request -> isVector(request.opcode())).toList();
        Iterator<Opcode> opcodes = describeNamed(vectors.stream()
                        .map(request -> realName(request.opcode()))
                        .toList())
                .iterator();
        Iterator<Optional<Instance>> reals = scalar.prober()
                .probe(vectors.stream()
                        .map(request -> new Request(opcodes.next(), request.example()))
                        .toList())
                .iterator();
        List<Answer> answers = new ArrayList<>();
        for (Request request : requests) {
            answers.add(
                    isVector(request.opcode())
                            ? reals.next().map(real -> vector(request, real)).orElse(RiscTemplates.NOT_ON_THIS_CPU)
                            : plain.next());
        }
        return answers;
    }

    private void index() {
        for (String name : tables.opcodeNames()) {
            VectorPseudo.of(name)
                    .filter(pseudo -> tables.findOpcode(pseudo.real()).isPresent())
                    .ifPresent(pseudo -> {
                        pseudos.put(name, pseudo);
                        byReal.computeIfAbsent(pseudo.real(), _ -> new ArrayList<>())
                                .add(pseudo);
                    });
        }
    }

    private boolean isVector(Opcode opcode) {
        return pseudos.containsKey(opcode.name()) || byReal.containsKey(opcode.name());
    }

    private String realName(Opcode opcode) {
        VectorPseudo pseudo = pseudos.get(opcode.name());
        return pseudo == null ? opcode.name() : pseudo.real();
    }

    private List<Opcode> describeNamed(List<String> names) {
        return isa.llvm()
                .describe(names.stream()
                        .map(name -> tables.findOpcode(name).orElseThrow())
                        .toList());
    }

    private Answer vector(Request request, Instance real) {
        VectorPseudo named = pseudos.get(request.opcode().name());
        List<InstructionTemplate> templates =
                named != null ? templates(named, request.opcode(), real, false) : ofReal(request, real);
        return templates.isEmpty() ? NO_WIDTH : new Variants(templates);
    }

    private List<InstructionTemplate> templates(VectorPseudo named, Opcode pseudo, Instance real, boolean asReal) {
        VectorTemplates templates = new VectorTemplates(isa, generation, named, pseudo, real);
        List<Integer> widths = named.legalWidths(features);
        return templates.templates(
                widths.isEmpty() && generation.neverRun() ? named.legalWidths(tables.knownFeatures()) : widths,
                scalar.prober().draft(new Request(templates.pseudo(), null), List.of(0)),
                asReal);
    }

    /** A real opcode runs at LMUL 1, or else the least that it can; and without a mask, unless the user wrote one. */
    private List<InstructionTemplate> ofReal(Request request, Instance real) {
        Inst example = request.example();
        List<VectorPseudo> all = requireNonNull(byReal.get(real.name()));
        boolean masked = example != null
                && all.stream().anyMatch(VectorPseudo::masked)
                && !example.operands().getLast().equals(Register.NONE);
        List<VectorPseudo> able = all.stream()
                .filter(each -> each.masked() == masked
                        && !each.tied()
                        && each.eighths() >= VectorType.M1
                        && !each.legalWidths(features).isEmpty())
                .toList();
        int least = able.stream().mapToInt(VectorPseudo::eighths).min().orElse(0);
        List<VectorPseudo> chosen = able.stream()
                .filter(each -> each.eighths() == least)
                .sorted(Comparator.comparing(each -> each.widths().getFirst()))
                .toList();
        Iterator<Opcode> opcodes =
                describeNamed(chosen.stream().map(VectorPseudo::name).toList()).iterator();
        Map<String, InstructionTemplate> distinct = new LinkedHashMap<>();
        chosen.forEach(each -> templates(each, opcodes.next(), real, true)
                .forEach(template -> distinct.putIfAbsent(template.variant(), template)));
        return List.copyOf(distinct.values());
    }

    @Override
    public Optional<Inst> single(List<Decoded> decoded) {
        return scalar.single(decoded);
    }
}
