package dev.exegete.isa.x86;

import static com.github.icedland.iced.x86.Register.getFullRegister;
import static com.github.icedland.iced.x86.Register.isGPR;
import static com.github.icedland.iced.x86.Register.isGPR32;
import static com.github.icedland.iced.x86.Register.isGPR64;
import static com.github.icedland.iced.x86.Register.isVectorRegister;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.UsedMemory;
import dev.exegete.isa.Effects;
import dev.exegete.isa.risc.Access;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Register;
import dev.exegete.llvm.Tables;
import dev.exegete.measurement.RegisterFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads effects from an instruction's bytes, with iced. */
final class X86Effects implements Effects {
    private static final int RAX = com.github.icedland.iced.x86.Register.RAX;
    private static final int SPARE_OF_A_KIND = 16;
    private static final Set<Integer> PUSHES_AND_POPS =
            Set.of(Mnemonic.PUSH, Mnemonic.POP, Mnemonic.CALL, Mnemonic.RET);
    private static final Set<Integer> MOVES = Set.of(Mnemonic.MOV, Mnemonic.PUSH, Mnemonic.POP);
    private static final Set<Integer> ARITHMETIC =
            Set.of(Mnemonic.ADD, Mnemonic.SUB, Mnemonic.AND, Mnemonic.INC, Mnemonic.DEC);

    private static final Pattern EXCHANGE = Pattern.compile("(XADD|CMPXCHG).*");

    private final Tables tables;

    X86Effects(Tables tables) {
        this.tables = tables;
    }

    @Override
    public Effect of(Bytes instruction) {
        return DecodedFacts.decode(instruction).map(X86Effects::of).orElse(Effect.UNKNOWN);
    }

    private static Effect of(Instruction decoded) {
        DecodedFacts facts = DecodedFacts.of(decoded);
        List<Access> accesses = new ArrayList<>();
        for (UsedMemory used : new InstructionInfoFactory().getInfo(decoded).getUsedMemory()) {
            DecodedFacts.Access access = DecodedFacts.access(used.getAccess());
            if (!isVectorRegister(used.getIndex())) {
                boolean relative = decoded.isIPRelativeMemoryOperand() && !isGPR(used.getBase());
                accesses.add(new Access(
                        new Address(
                                relative ? HERE : number(used.getBase()),
                                number(used.getIndex()),
                                used.getScale(),
                                used.getDisplacement()),
                        DecodedFacts.size(used),
                        access.reads(),
                        access.writes()));
            }
        }
        List<Integer> written = facts.registers().entrySet().stream()
                .filter(each -> each.getKey().file() == RegisterFile.GENERAL
                        && each.getValue().writes())
                .map(each -> each.getKey().number())
                .toList();
        Stack stack = PUSHES_AND_POPS.contains(decoded.getMnemonic())
                ? Stack.PUSH_OR_POP
                : written.contains(X86Registers.RSP)
                        ? Stack.WRITES
                        : facts.registers().containsKey(DecodedFacts.storage(RegisterFile.GENERAL, X86Registers.RSP))
                                ? Stack.READS
                                : Stack.NOT_AT_ALL;
        int moved = IntStream.range(0, decoded.getOpCount())
                .filter(operand -> MOVES.contains(decoded.getMnemonic())
                        && accesses.size() == 1
                        && decoded.getOpKind(operand) == OpKind.REGISTER)
                .map(decoded::getOpRegister)
                .filter(register -> isGPR64(register))
                .map(X86Effects::number)
                .findFirst()
                .orElse(NO_REGISTER);
        return new Effect(accesses, written, sum(decoded, stack), moved, fusion(decoded), stack);
    }

    private static int number(int register) {
        return isGPR(register) ? getFullRegister(register) - RAX : NO_REGISTER;
    }

    /** Sums of 32 bits are taken not to wrap. */
    private static Optional<Sum> sum(Instruction decoded, Stack stack) {
        if (stack == Stack.PUSH_OR_POP) {
            return Optional.of(new Sum(X86Registers.RSP, plus(X86Registers.RSP, decoded.getStackPointerIncrement())));
        }
        if (decoded.getOpCount() == 0
                || decoded.getOp0Kind() != OpKind.REGISTER
                || !(isGPR64(decoded.getOp0Register()) || isGPR32(decoded.getOp0Register()))) {
            return Optional.empty();
        }
        int register = number(decoded.getOp0Register());
        boolean immediate = hasImmediate(decoded);
        Optional<Address> value =
                switch (decoded.getMnemonic()) {
                    case Mnemonic.INC -> Optional.of(plus(register, 1));
                    case Mnemonic.DEC -> Optional.of(plus(register, -1));
                    case Mnemonic.ADD ->
                        Optional.of(register).filter(_ -> immediate).map(own -> plus(own, decoded.getImmediate(1)));
                    case Mnemonic.SUB ->
                        Optional.of(register).filter(_ -> immediate).map(own -> plus(own, -decoded.getImmediate(1)));
                    case Mnemonic.MOV ->
                        immediate
                                ? Optional.of(plus(NO_REGISTER, decoded.getImmediate(1)))
                                : Optional.of(decoded.getOp1Register())
                                        .filter(source -> isGPR(source))
                                        .map(source -> plus(number(source), 0));
                    case Mnemonic.LEA ->
                        Optional.of(new Address(
                                decoded.isIPRelativeMemoryOperand() ? HERE : number(decoded.getMemoryBase()),
                                number(decoded.getMemoryIndex()),
                                decoded.getMemoryIndexScale(),
                                decoded.getMemoryDisplacement64()));
                    default -> Optional.empty();
                };
        return value.map(address -> new Sum(register, address));
    }

    private static Address plus(int register, long constant) {
        return new Address(register, NO_REGISTER, 1, constant);
    }

    private static boolean hasImmediate(Instruction decoded) {
        return decoded.getOpCount() == 2
                && decoded.getOp1Kind() >= OpKind.IMMEDIATE8
                && decoded.getOp1Kind() <= OpKind.IMMEDIATE32TO64;
    }

    /** No core fuses an instruction that has both an address and an immediate. */
    private static Fusion fusion(Instruction decoded) {
        if (decoded.isJccShortOrNear()) {
            return Fusion.BRANCH;
        }
        boolean inMemory = decoded.getOp0Kind() == OpKind.MEMORY;
        if (decoded.getMnemonic() == Mnemonic.CMP || decoded.getMnemonic() == Mnemonic.TEST) {
            return inMemory && hasImmediate(decoded) ? Fusion.NONE : Fusion.COMPARE;
        }
        return ARITHMETIC.contains(decoded.getMnemonic()) && !inMemory ? Fusion.ARITHMETIC : Fusion.NONE;
    }

    @Override
    public String after(String previous, String opcode) {
        return !previous.equals("LOCK_PREFIX")
                ? opcode
                : EXCHANGE.matcher(opcode).matches() ? "L" + opcode.replaceFirst("rm$", "") : "LOCK_" + opcode;
    }

    @Override
    public List<Register> stackPointer() {
        return Stream.of("RSP", "ESP").map(tables::register).toList();
    }

    @Override
    public List<Register> spareRegisters() {
        return Stream.of("DR", "CR")
                .flatMap(kind -> IntStream.range(0, SPARE_OF_A_KIND).mapToObj(number -> tables.register(kind + number)))
                .toList();
    }
}
