package dev.exegete.isa.aarch64;

import dev.exegete.code.Value;
import dev.exegete.isa.InstructionTemplate;
import dev.exegete.isa.risc.Access;
import dev.exegete.isa.risc.Computations;
import dev.exegete.isa.risc.Content;
import dev.exegete.isa.risc.Instance;
import dev.exegete.isa.risc.OperandSemantics;
import dev.exegete.isa.risc.Registers;
import dev.exegete.isa.risc.RiscBank;
import dev.exegete.isa.risc.Rules;
import dev.exegete.llvm.Operand;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.Reason;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What AArch64's operands mean. */
record A64Semantics(Tables tables, Registers registers) implements OperandSemantics {
    private static final Pattern FLOAT = Pattern.compile("(f(?!mov|csel|dup|cpy)|bf(?!(i|m|c|xil)$)|[su]cvtf).*");

    /** Their results stay near 1 when all inputs but one are 1. */
    private static final Pattern CLOSED = Pattern.compile(
            "f(add|subr?|abd|n?mulx?|n?m(add|sub|la|ls|ad|sb)|(max|min)(nm)?|abs|neg|rint\\w+|recps|cadd)");

    private static final Pattern ELEMENT = Pattern.compile("\\b(?:[vz]\\d+\\.\\d*([bhsd])|([bhsd])\\d+)\\b");

    static Rules rules(Set<String> features) {
        return new Rules(features)
                .skip(Reason.PREFIX, "it is only valid before certain other instructions", "MOVPRFX_.*")
                .traps("BRK|HLT|SVC|UDF|WF[EI]T|TCANCEL|TCOMMIT")
                .privileged(
                        "HVC|SMC|DCPS\\d|SYS.*|MSRpstate.*|M(SRR|RRS)|(LD|ST|STZ)GM|BRB_.*|GCS.*|TRCIT|APAS|(LD|ST)64B.*")
                .skip(Reason.UNSAFE, "it may trap unless its pointer has been signed", "AUT.*|LDRA[AB].*")
                .skip(
                        Reason.UNSUPPORTED,
                        "it is one of three that must run together",
                        "(MOPS)?(CPYF?|SETG?)[PME]([RW]?[TN])*")
                .skip(
                        Reason.UNSUPPORTED,
                        "it needs SME's streaming mode",
                        ".*(_VG[24]|_[24]Z[24]|_M\\w?[PZ]|_[HV]_[BHSDQ]|MOP[AS4]|ZERO_[MT]|_ZA|_TX|MOVT_|_[24]?ZTZ).*")
                .immediates("D[MS]B", 11)
                .immediates("ISB|CLREX", 15)
                .immediates("HINT", 0)
                // A shift by eight that brings in ones.
                .immediates("M(OV|VN)Iv\\ds_msl", 1, 264)
                // One bit of fraction.
                .immediates("(FCVTZ[SU]|[SU]CVTF)(S[WX][HSD]ri|[hsd]|v.*_shift)", 1)
                // TPIDR_EL0, which nothing in the harness uses.
                .immediates("MRS|MSR", 0xde82)
                // The pattern ALL, and a factor of one.
                .immediates("(CNT|(SQ|UQ)?(INC|DEC))[BHWD]_.*I|PTRUES?_[BHSD]", 31, 1);
    }

    @Override
    public Optional<Computations> computations() {
        return Optional.of(new A64Computations(tables));
    }

    @Override
    public Optional<Access> access(Instance instance) {
        return new A64Addresses(tables).access(instance);
    }

    @Override
    public Optional<Content> content(Instance instance, int operand, RiscBank file) {
        String mnemonic = instance.mnemonic();
        Content ofDivision = operand == 1 ? Content.DIVIDEND : Content.DIVISOR;
        return switch (file.kind()) {
            case GENERAL -> mnemonic.matches("[su]div") ? Optional.of(ofDivision) : Optional.empty();
            case SPECIAL, PREDICATE ->
                governs(instance, operand, file) ? Optional.of(Content.exact(Value.ONES)) : Optional.empty();
            case VECTOR -> {
                if (mnemonic.matches("[su]divr?")) {
                    yield Optional.of(Content.exact(Content.ORDINARY));
                }
                yield FLOAT.matcher(mnemonic).matches() ? Optional.of(number(instance)) : Optional.empty();
            }
            case FLAGS, STATE -> Optional.empty();
        };
    }

    /** A predicate that chooses lanes stays all true, so that every copy does all of its work. */
    private boolean governs(Instance instance, int operand, RiscBank file) {
        String name =
                file.parts((Register) instance.operand(operand)).getFirst().text();
        return instance.text().contains(name + "/")
                || instance.text().contains("[")
                || instance.inst().operands().stream().anyMatch(this::isVector);
    }

    private boolean isVector(Operand operand) {
        return operand instanceof Register register
                && registers.file(register).map(RiscBank::kind).equals(Optional.of(RiscBank.Kind.VECTOR));
    }

    private static Content number(Instance instance) {
        String mnemonic = instance.mnemonic();
        List<String> types = ELEMENT.matcher(instance.text())
                .results()
                .map(token -> token.group(token.group(1) == null ? 2 : 1))
                .distinct()
                .toList();
        // With an immediate factor, a product leaves any start value behind.
        if (CLOSED.matcher(mnemonic).matches()
                && types.size() == 1
                && !(mnemonic.equals("fmul") && instance.text().contains("#"))) {
            return Content.bounded(
                    Content.one(A64Registers.bits(types.getFirst().charAt(0))));
        }
        // These read integers, which must be small enough for half precision, or to be an exponent.
        return Content.exact(
                switch (mnemonic) {
                    case "scvtf", "ucvtf" -> Value.of(3);
                    case "fscale" -> Value.ZERO;
                    default -> Content.ORDINARY;
                });
    }

    /** A structure's step is a register, or XZR for the size of the structure. */
    @Override
    public List<InstructionTemplate> variants(InstructionTemplate template, Instance instance) {
        if (!instance.name().endsWith("_POST")) {
            return List.of(template);
        }
        InstructionTemplate stepped = template.withVariables(
                        template.variables().subList(0, template.variables().size() - 1))
                .withField(template.fields().size() - 1, new InstructionTemplate.Field.Fixed(tables.register("XZR")));
        return List.of(stepped.named("immediate step"), template.named("register step"));
    }
}
