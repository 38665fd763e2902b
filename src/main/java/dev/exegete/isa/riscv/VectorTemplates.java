package dev.exegete.isa.riscv;

import dev.exegete.code.Code;
import dev.exegete.code.RegisterValue;
import dev.exegete.code.Value;
import dev.exegete.isa.Generation;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.Variable;
import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.Isa;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.TemplateBuilder;
import dev.exegete.isa.riscv.Lowering.Control;
import dev.exegete.llvm.Inst;
import dev.exegete.llvm.Opcode;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The templates of one vector pseudo: one for each element width, policy, length and rounding mode that is wanted. */
final class VectorTemplates {
    private static final List<String> FIXED_POINT_MODES = List.of("rnu", "rne", "rdn", "rod");
    private static final int VLMAX = -1;

    /** Operations for which zero is not a valid input, and one gives about one. */
    private static final Pattern DIVIDES = Pattern.compile("VF(R?DIV|SQRT|REC7|RSQRT7)_.*");

    private record Setting(VectorType type, int length, int rounding) {}

    private final Isa isa;
    private final Tables tables;
    private final Generation generation;
    private final VectorPseudo named;
    private final Opcode pseudo;
    private final Instance real;
    private final Lowering lowering;

    VectorTemplates(Isa isa, Generation generation, VectorPseudo named, Opcode pseudo, Instance real) {
        this.isa = isa;
        this.tables = isa.llvm().tables();
        this.generation = generation;
        this.named = named;
        this.real = real;
        this.lowering = Lowering.of(pseudo, real.opcode(), named.tied());
        // Neither AVL nor the VL that a fault-only-first load gives is an operand of the real instruction.
        List<Opcode.OperandType> types = new ArrayList<>(pseudo.operands());
        for (int i = 1; i < types.size(); i++) {
            if (i < pseudo.outputs() || lowering.controls().containsValue(i)) {
                types.set(i, new Opcode.OperandType.Unclassed(false));
            }
        }
        this.pseudo = pseudo.with(types);
    }

    /** {@code asReal} gives templates of the real opcode, which LLVM's models describe only by its worst case. */
    List<InstructionTemplate> templates(List<Integer> widths, Instance draft, boolean asReal) {
        List<InstructionTemplate> templates = new ArrayList<>();
        Opcode opcode = asReal ? real.opcode() : pseudo;
        UnaryOperator<Inst> lower =
                inst -> lowered(asReal ? inst.operands() : lowering.apply(inst.operands(), Register.NONE));
        for (int sew : widths) {
            InstructionTemplate template = TemplateBuilder.build(
                    isa.registers(), draft, access(), (operand, _) -> Optional.of(content(draft, operand, sew)));
            for (Setting setting : settings(sew)) {
                InstructionTemplate.Context context = new InstructionTemplate.Context(
                        state(setting),
                        false,
                        null,
                        inst -> List.of(new Code.Op(lower.apply(inst))),
                        lower,
                        !asReal,
                        false);
                List<InstructionTemplate.Field> fields = fields(template, setting);
                if (asReal) {
                    fields = lowering.apply(fields, new InstructionTemplate.Field.Fixed(Register.NONE));
                }
                templates.add(new InstructionTemplate(
                        opcode, variant(setting), 0, template.variables(), fields, template.memory(), context));
            }
        }
        return templates;
    }

    Opcode pseudo() {
        return pseudo;
    }

    private List<Setting> settings(int sew) {
        boolean exhaustive = !generation.onlyLongestVectors();
        boolean merges = pseudo.operands().contains(new Opcode.OperandType.Tied(0));
        List<Integer> policies = List.of(merges ? 0 : 3);
        if (lowering.has(Control.POLICY)) {
            policies = exhaustive ? List.of(0, 1, 2, 3) : List.of(0, 3);
        }
        int shortLength = named.isGrouped() ? 8 : 1;
        List<Integer> lengths =
                exhaustive && lowering.has(Control.LENGTH) ? List.of(VLMAX, shortLength) : List.of(VLMAX);
        int modes = generation.everyRoundingMode() && lowering.has(Control.ROUNDING) ? modes().size() : 1;
        List<Setting> settings = new ArrayList<>();
        for (int rounding = 0; rounding < modes; rounding++) {
            for (int length : lengths) {
                for (int policy : policies) {
                    var type = new VectorType(sew, named.eighths(), (policy & 1) != 0, (policy & 2) != 0);
                    settings.add(new Setting(type, length, rounding));
                }
            }
        }
        return settings;
    }

    private List<String> modes() {
        return named.isFloat() ? RvSemantics.ROUNDING_MODES : FIXED_POINT_MODES;
    }

    private String roundingRegister() {
        return named.isFloat() ? "FRM" : "VXRM";
    }

    /** As llvm-exegesis spells it. */
    private String variant(Setting setting) {
        StringJoiner parts = new StringJoiner(", ", "vtype = {", "}");
        if (lowering.has(Control.ROUNDING)) {
            parts.add(roundingRegister() + ": " + modes().get(setting.rounding()));
        }
        if (lowering.has(Control.LENGTH)) {
            parts.add("AVL: " + (setting.length() == VLMAX ? "VLMAX" : "simm5"));
        }
        parts.add("SEW: e" + setting.type().sew());
        if (lowering.has(Control.POLICY)) {
            parts.add("Policy: " + setting.type().policyText("/"));
        }
        return parts.toString();
    }

    private List<RegisterValue> state(Setting setting) {
        List<RegisterValue> state = new ArrayList<>(List.of(
                new RegisterValue(tables.register("VTYPE"), setting.type().value())));
        if (setting.length() != VLMAX) {
            state.add(new RegisterValue(tables.register("VL"), Value.of(setting.length())));
        }
        if (lowering.has(Control.ROUNDING)) {
            state.add(new RegisterValue(tables.register(roundingRegister()), Value.of(setting.rounding())));
        }
        return List.copyOf(state);
    }

    private List<InstructionTemplate.Field> fields(InstructionTemplate template, Setting setting) {
        List<InstructionTemplate.Field> fields = new ArrayList<>(template.fields());
        int logWidth = Integer.numberOfTrailingZeros(setting.type().sew());
        // An operation on masks has no element width.
        boolean onMasks = named.name().matches(".*_B\\d+(_MASK)?");
        lowering.controls().forEach((control, place) -> {
            int value =
                    switch (control) {
                        case ROUNDING -> setting.rounding();
                        case LENGTH -> setting.length();
                        case WIDTH -> onMasks ? 0 : logWidth;
                        case POLICY -> setting.type().policy();
                    };
            fields.set(place, InstructionTemplate.Field.immediate(value));
        });
        for (int i = 0; i < lowering.sources().size(); i++) {
            if (real.operand(i) instanceof Operand.Immediate immediate) {
                fields.set(lowering.sources().get(i), new InstructionTemplate.Field.Fixed(immediate));
            }
        }
        if (pseudo.outputs() > 1) {
            fields.set(1, new InstructionTemplate.Field.Fixed(tables.register("X0")));
        }
        return List.copyOf(fields);
    }

    /** A group or tuple is encoded as its first register. */
    private Inst lowered(List<Operand> operands) {
        return new Inst(
                real.opcode().id(), 0, operands.stream().map(this::firstOfGroup).toList());
    }

    private Operand firstOfGroup(Operand operand) {
        if (operand instanceof Register group && isVector(group)) {
            RiscBank file = isa.registers().file(group).orElseThrow();
            return file.parts(group).getFirst().register();
        }
        return operand;
    }

    private static boolean isVector(Register register) {
        return register.name().startsWith("V");
    }

    private Optional<Access> access() {
        return isa.semantics()
                .access(real)
                .map(access -> new Access(
                        access.kind(),
                        lowering.sources().get(access.base()),
                        access.index().stream().map(lowering.sources()::get).findFirst(),
                        Optional.empty(),
                        access.size()));
    }

    /** No breaker is cheap enough for vectors, so they start at a value that the operation leaves as it is. */
    private Content content(Instance draft, int operand, int sew) {
        Register register = (Register) draft.operand(operand);
        if (Lowering.isMask(pseudo.operands().get(operand))) {
            return Content.exact(Value.ONES);
        }
        if (isa.registers().isGeneral(register)) {
            Matcher segments = Pattern.compile("V[LS]S(?:SEG(\\d))?E\\d+_V").matcher(named.real());
            if (!segments.matches()) {
                return Content.exact(Value.of(1));
            }
            int fields = Integer.parseInt(Objects.requireNonNullElse(segments.group(1), "1"));
            return new Content(Variable.Role.ADDRESS, Value.of((long) sew / Byte.SIZE * fields));
        }
        Value value = Content.ORDINARY;
        if (named.isFloat()) {
            value = DIVIDES.matcher(named.real()).matches() ? Content.one(sew) : Value.ZERO;
        }
        return isVector(register) ? Content.bounded(value) : Content.exact(value);
    }
}
