package dev.exegete.isa.x86;

import static com.github.icedland.iced.x86.Register.isGPR;
import static dev.exegete.isa.x86.X86Registers.RAX;
import static dev.exegete.isa.x86.X86Registers.RCX;
import static dev.exegete.isa.x86.X86Registers.RDX;
import static dev.exegete.isa.x86.X86Registers.RSP;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.OpKind;
import dev.exegete.code.AddressSpace;
import dev.exegete.isa.AdverseCode;
import dev.exegete.llvm.Bytes;
import dev.exegete.llvm.Llvm;
import dev.exegete.semantics.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random numbers come from CRC32, are cut to size by RORX and are tested by JRCXZ, since none of these writes a flag. All addresses
 * are below 2 GiB.
 */
record X86AdverseCode(Llvm llvm, X86Registers registers) implements AdverseCode {
    /** Offsets in a site's cells. Its first word is the state of its random numbers. */
    private static final int SAVED = 8;

    private static final int PICKED = 16;

    private static final int DISPATCH_BITS = 3;

    /** Beyond so many bits of address, how many misses overlap matters more than a chain of 3 cycles, so the fewest instructions are added. */
    private static final int CACHED_BITS = 24;

    /** As a step, it changes the high bits of a count as much as the low ones. */
    private static final int GOLDEN_RATIO = 0x9e3779b9;

    /** A fault on a load maps so many bytes around it, and one on a store only its page. */
    private static final int FAULT_AROUND = 1 << 16;

    private static final int LINE = 64;
    private static final Pattern SELECTS = Pattern.compile("cmov.*|mov(zx|sx|sxd)?|cdqe|and|s[ah]rx?");

    /** A register that added code may use, with what frees it and what gives it back. */
    private record Scratch(int register, String save, String restore) {}

    private static Instruction decoded(Bytes instruction) {
        return DecodedFacts.decode(instruction).orElseThrow();
    }

    private static Operation operation(Bytes instruction) {
        return X86Operations.of(instruction, 0, Map.of());
    }

    private static int number(int register) {
        return X86Semantics.number(DecodedFacts.storage(register).orElseThrow());
    }

    private static int bytes(Instruction own, int operand) {
        return own.getOpKind(operand) == OpKind.MEMORY
                ? MemorySize.getSize(own.getMemorySize() & 0xff)
                : com.github.icedland.iced.x86.Register.getSize(own.getOpRegister(operand));
    }

    private static double allOnes(int bytes) {
        return Math.scalb(1.0, Byte.SIZE * bytes) - 1;
    }

    private static Optional<Long> immediate(Instruction own) {
        int last = own.getOpCount() - 1;
        boolean has =
                last > 0 && own.getOpKind(last) >= OpKind.IMMEDIATE8 && own.getOpKind(last) <= OpKind.IMMEDIATE32TO64;
        return has ? Optional.of(own.getImmediate(last)) : Optional.empty();
    }

    @Override
    public double largest(Bytes instruction, List<Double> inputs) {
        Instruction own = decoded(instruction);
        String name = operation(instruction).name();
        if (name.startsWith("set")) {
            return 1;
        }
        if (own.getOpCount() < 2 || inputs.isEmpty()) {
            return allOnes(Long.BYTES);
        }
        double whole = allOnes(bytes(own, 0));
        double most = Math.min(whole, Collections.max(inputs));
        Optional<Long> immediate = immediate(own);
        double constant =
                immediate.filter(value -> value >= 0).map(Long::doubleValue).orElse(whole);
        return switch (name.replaceFirst("^cmov.*", "mov")) {
            case "mov", "shrx", "sarx" -> most;
            case "movzx", "movsx", "movsxd" -> Math.min(most, allOnes(bytes(own, 1)));
            case "and" -> Math.min(Collections.min(inputs), constant);
            case "or", "xor" -> immediate.isPresent() ? Math.max(most, constant) : most;
            case "shr", "sar" ->
                Math.floor(Math.scalb(most, -immediate.orElse(0L).intValue()));
            case "bsf", "bsr", "tzcnt", "lzcnt", "popcnt" -> Long.SIZE;
            default -> whole;
        };
    }

    @Override
    public OptionalDouble follows(Bytes instruction) {
        String name = operation(instruction).name();
        Optional<Long> immediate = immediate(decoded(instruction));
        if (List.of("adc", "sbb", "or", "xor").contains(name) && immediate.isPresent()) {
            return OptionalDouble.of(Math.abs((double) immediate.get().intValue()) + 1);
        }
        return SELECTS.matcher(name).matches() ? OptionalDouble.of(0) : OptionalDouble.empty();
    }

    @Override
    public boolean setsLowBits(Bytes instruction) {
        long bits = immediate(decoded(instruction)).orElse(0L);
        return operation(instruction).name().equals("or") && bits > 0 && bits < AddressSpace.PAGE;
    }

    private String name(int register, int bytes) {
        return registers.text(registers.general(register), bytes);
    }

    private String wide(int register) {
        return name(register, Long.BYTES);
    }

    private String low(int register) {
        return name(register, Integer.BYTES);
    }

    private Bytes assembled(List<String> lines) {
        String text = String.join("\n", lines);
        return text.isBlank() ? Bytes.EMPTY : llvm.assemble(text, 0, null).text();
    }

    private Scratch scratch(Site site, IntPredicate suits) {
        int register = Stream.concat(site.dead().stream(), site.lendable().stream())
                .filter(each -> each != RSP && suits.test(each))
                .findFirst()
                .orElseThrow();
        long cell = site.cells() + SAVED;
        return site.dead().contains(register)
                ? new Scratch(register, "", "")
                : new Scratch(register, "movq " + wide(register) + ", " + cell, "movq " + cell + ", " + wide(register));
    }

    private static OptionalInt generator(Site site) {
        return site.generator().stream()
                .filter(each -> each != RCX && each != RSP)
                .findFirst();
    }

    private String stir(Site site, int register) {
        return "crc32l " + site.key() + ", " + low(register);
    }

    /** Puts 32 new random bits in a register. A generator only counts, so that its own chain takes one cycle. */
    private List<String> draw(Site site, int into) {
        String random = low(into);
        if (generator(site).isEmpty()) {
            return List.of(
                    "movl " + site.cells() + ", " + random, stir(site, into), "movl " + random + ", " + site.cells());
        }
        int count = generator(site).getAsInt();
        return List.of(
                "leal " + GOLDEN_RATIO + "(" + wide(count) + "), " + low(count),
                "movl " + site.key() + ", " + random,
                "crc32l " + low(count) + ", " + random);
    }

    /** Leaves the top bits of 32 in the low half of a register. */
    private String top(int bits, int from, int to) {
        return "rorxq $" + (Integer.SIZE - bits) + ", " + wide(from) + ", " + wide(to);
    }

    @Override
    public Bytes fork(Site site) {
        Scratch scratch = scratch(site, each -> each == RCX || !site.dead().contains(RCX));
        String keeper = wide(scratch.register());
        boolean moves = scratch.register() != RCX;
        List<String> lines = new ArrayList<>(List.of(scratch.save(), moves ? "movq %rcx, " + keeper : ""));
        if (generator(site).isPresent()) {
            // It is stirred after it is read, so that the branch waits for nothing but the flags.
            int random = generator(site).getAsInt();
            lines.addAll(List.of(top(1, random, RCX), stir(site, random)));
        } else {
            lines.addAll(draw(site, RCX));
            lines.add(top(1, RCX, RCX));
        }
        lines.add("cmov" + operation(site.instruction()).name().substring(1) + " %ecx, %ecx");
        lines.addAll(List.of("jrcxz 1f", "nop", "1:", moves ? "movq " + keeper + ", %rcx" : "", scratch.restore()));
        return assembled(lines);
    }

    /** The general registers in its memory operand. */
    private static List<Integer> addressing(Instruction own) {
        return IntStream.of(own.getMemoryBase(), own.getMemoryIndex())
                .filter(register -> isGPR(register))
                .mapToObj(X86AdverseCode::number)
                .distinct()
                .toList();
    }

    /** Leaves so many random bits in the low half of a register. Some others are added in, so that it waits for them. */
    private List<String> pick(Site site, int bits, List<Integer> awaited, int into) {
        int random = bits > CACHED_BITS ? generator(site).orElse(into) : into;
        List<String> lines = new ArrayList<>(random == into ? draw(site, into) : List.of(stir(site, random)));
        for (int register : awaited) {
            lines.add("leal (" + wide(register) + ", " + wide(random) + "), " + low(into));
            random = into;
        }
        lines.add(top(bits, random, into));
        return lines;
    }

    /** Each target is a jump of two bytes. The address of the first goes through memory, which spares a register. */
    @Override
    public Bytes dispatch(Site site) {
        Operation jump = operation(site.instruction());
        Scratch scratch = scratch(site, each -> !jump.touches(each));
        int spare = scratch.register();
        String target = wide(spare);
        long first = site.cells() + PICKED;
        List<String> lines =
                new ArrayList<>(List.of(scratch.save(), "leaq 1f(%rip), " + target, "movq " + target + ", " + first));
        lines.addAll(pick(site, DISPATCH_BITS, List.copyOf(jump.reads()), spare));
        lines.add("addl " + low(spare) + ", " + low(spare));
        lines.addAll(List.of("addq " + first + ", " + target, "jmpq *" + target, "1:"));
        lines.addAll(Collections.nCopies(1 << DISPATCH_BITS, "jmp 2f"));
        lines.addAll(List.of("2:", scratch.restore()));
        return assembled(lines);
    }

    @Override
    public Around miss(Site site, Spread spread, IntPredicate varies) {
        Operation own = operation(site.instruction());
        List<Integer> address = addressing(decoded(site.instruction()));
        Scratch scratch = scratch(site, each -> !own.touches(each));
        int spare = scratch.register();
        List<String> before = new ArrayList<>(List.of(scratch.save()));
        List<String> after = new ArrayList<>();
        long picked = spread.shared() + PICKED;
        if (spread.shared() == site.cells()) {
            before.addAll(pick(
                    site, spread.bits(), address.stream().filter(varies::test).toList(), spare));
            before.add(spread.followed() ? "movl " + low(spare) + ", " + picked : "");
        } else {
            before.add("movl " + picked + ", " + low(spare));
        }
        String place = spread.start() + "(" + low(spare) + ")";
        List<Integer> ties = address.stream().filter(each -> each != RSP).toList();
        if (!own.loads() || ties.isEmpty()) {
            before.add("movb $0, " + place);
        } else {
            // The zero that arrives is added to a register of the address. Whatever else reads that register must not
            // wait for it.
            Optional<Integer> spent = ties.stream()
                    .filter(each -> own.writes().contains(each) || site.dead().contains(each))
                    .findFirst();
            String tied = wide(spent.orElse(ties.getLast()));
            String sum = "leaq (" + tied + ", " + wide(spare) + "), ";
            before.add("movzbl " + place + ", " + low(spare));
            if (spent.isPresent()) {
                before.add(sum + tied);
            } else {
                before.addAll(List.of(sum + wide(spare), "xchgq " + tied + ", " + wide(spare)));
                after.add("movq " + wide(spare) + ", " + tied);
            }
        }
        after.add(scratch.restore());
        return new Around(assembled(before), assembled(after));
    }

    /** All ones, taken as unsigned, are divided by 3: the least divisor that is no power of two and leaves a signed quotient room. */
    @Override
    public Bytes division(Site site, boolean narrowed) {
        Instruction own = decoded(site.instruction());
        Scratch scratch = scratch(site, each -> !operation(site.instruction()).touches(each));
        int divisor = scratch.register();
        int bytes = bytes(own, 0);
        List<String> lines = new ArrayList<>(List.of(scratch.save()));
        lines.add(divisor(site, low(divisor)));
        lines.addAll(List.of("andl $0, " + low(divisor), "orl $3, " + low(divisor), "or $-1, " + name(RAX, bytes)));
        lines.add(bytes == 1 ? "movb $0, %ah" : "and $0, " + name(RDX, bytes));
        lines.add(operation(site.instruction()).name() + " " + name(divisor, bytes));
        lines.addAll(List.of(narrowed && bytes > 1 ? "andl $255, %eax" : "", scratch.restore()));
        return assembled(lines);
    }

    /** Reads what a division divides by. Data that it names is there in good time, so its own cells stand in. */
    private String divisor(Site site, String into) {
        Instruction own = decoded(site.instruction());
        if (own.getOp0Kind() == OpKind.REGISTER) {
            return "movl " + low(number(own.getOp0Register())) + ", " + into;
        }
        if (!isGPR(own.getMemoryBase()) || operation(site.instruction()).field().isPresent()) {
            return "movl " + site.cells() + ", " + into;
        }
        String address = wide(number(own.getMemoryBase()));
        if (isGPR(own.getMemoryIndex())) {
            address += ", " + wide(number(own.getMemoryIndex())) + ", " + own.getMemoryIndexScale();
        }
        return "movzbl " + (int) own.getMemoryDisplacement64() + "(" + address + "), " + into;
    }

    @Override
    public Bytes reseed(long key) {
        return assembled(List.of("addl $" + GOLDEN_RATIO + ", " + key));
    }

    @Override
    public Bytes touch(long start, long size, boolean written, long evicted, long done) {
        List<String> lines = new ArrayList<>(List.of("cmpq $-1, " + done, "je 2f", "movq %rax, " + done));
        lines.addAll(sweep("cmpb $0,", start, size, FAULT_AROUND));
        if (written) {
            lines.addAll(sweep("movb $0,", start, size, AddressSpace.PAGE));
        }
        if (evicted > 0) {
            lines.addAll(sweep("clflushopt", start, evicted, LINE));
        }
        lines.addAll(List.of("movq " + done + ", %rax", "movq $-1, " + done, "2:"));
        return assembled(lines);
    }

    @Override
    public Bytes evict(long start, long size, long bytes, long cells) {
        return inTurn("clflushopt " + start, size, bytes, cells);
    }

    @Override
    public Bytes warm(long start, long size, long bytes, long cells) {
        return inTurn("cmpb $0, " + start, size, bytes, cells);
    }

    private Bytes inTurn(String access, long size, long bytes, long cells) {
        long saved = cells + Long.BYTES;
        return assembled(List.of(
                "movq %rax, " + saved,
                "movl " + cells + ", %eax",
                "andl $" + (size - bytes) + ", %eax",
                "1: " + access + "(%rax)",
                "addl $" + LINE + ", %eax",
                "testl $" + (bytes - 1) + ", %eax",
                "jnz 1b",
                "movl %eax, " + cells,
                "movq " + saved + ", %rax",
                "mfence"));
    }

    private static List<String> sweep(String access, long start, long size, int step) {
        return List.of(
                "movl $" + start + ", %eax",
                "1: " + access + " (%rax)",
                "addl $" + step + ", %eax",
                "cmpl $" + (start + size) + ", %eax",
                "jb 1b");
    }
}
