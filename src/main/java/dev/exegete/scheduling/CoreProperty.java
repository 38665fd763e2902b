package dev.exegete.scheduling;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.util.Locale;

/** Something that holds of a core as a whole. A property that is had or lacked is 1 or 0. */
public enum CoreProperty {
    DISPATCH_WIDTH("slots a cycle"),
    RETIRE_WIDTH("slots a cycle"),
    REORDER_BUFFER("entries"),
    /** The one that integer instructions wait in, where a core has several. */
    SCHEDULER("entries"),
    LOAD_QUEUE("entries"),
    STORE_QUEUE("entries"),
    LOAD_LATENCY("cycles"),
    /** From the data of a store to the result of a load of it, in general registers. */
    STORE_FORWARDING("cycles"),
    VECTOR_STORE_FORWARDING("cycles"),
    /** The same where the load is wider than the store. */
    FAILED_FORWARDING("cycles"),
    /** The rate of a chain of moves; zero if each takes a cycle. */
    MOVE_ELIMINATION("moves a cycle"),
    /** Whether a move of a register to itself is eliminated too. */
    SELF_MOVE_ELIMINATION(""),
    ZERO_IDIOMS(""),
    DEPENDENCY_BREAKING(""),
    /** Whether a comparison and the branch after it take one slot. */
    COMPARE_FUSION(""),
    ARITHMETIC_FUSION(""),
    /** Whether pushes and pops move the stack pointer without waiting for each other. */
    STACK_ENGINE(""),
    /** What it costs to name the stack pointer after a push or a pop. */
    STACK_SYNCHRONISATION("slots"),
    MISPREDICT_PENALTY("cycles"),

    /** The most instructions of one slot and eight bytes that a loop was seen to have without needing the decoders. */
    UOP_CACHE("instructions"),
    /** The rate of a loop of eight-byte instructions that the uop cache holds. It cannot show above the dispatch width. */
    UOP_CACHE_WIDTH("instructions a cycle"),
    /** The rate of short instructions in a loop that is too large for the uop cache. */
    DECODE_WIDTH("instructions a cycle"),
    /** The rate of long instructions in such a loop. */
    DECODE_BYTES("bytes a cycle"),
    /** What a prefix that changes the length of an immediate adds to an instruction that is decoded. */
    LENGTH_CHANGING_PREFIX("cycles"),
    /** The rate of moves of 64-bit immediates from the uop cache, where each takes more room than other instructions. */
    WIDE_IMMEDIATES("instructions a cycle"),
    /** From one taken jump to the next, each in a 64-byte line of its own. */
    TAKEN_BRANCH("cycles"),
    /** An iteration of a loop of a few instructions that lies within a 64-byte line. */
    SMALL_LOOP("cycles"),
    /** The same loop across the end of such a line. */
    SMALL_LOOP_ACROSS_LINES("cycles"),
    /** The most slots after a taken branch that are fetched in one cycle. It can show above the dispatch width. */
    FETCH_GROUP("slots"),
    /** The rate of conditional branches that are never taken, with nothing between them. */
    UNTAKEN_BRANCHES("branches a cycle"),
    /** The same with a comparison before each. */
    FUSED_BRANCHES("pairs a cycle"),

    /** As {@link #COMPARE_FUSION}, for TEST. {@link #ARITHMETIC_FUSION} is for ADD and SUB. */
    TEST_FUSION(""),
    AND_FUSION(""),
    /** For OR and XOR. */
    OR_FUSION(""),
    /** For INC and DEC. */
    INCREMENT_FUSION(""),
    /** For a comparison of a register with memory. */
    MEMORY_COMPARE_FUSION(""),
    /** For a comparison of memory with an immediate. */
    MEMORY_IMMEDIATE_FUSION(""),
    /** Whether a NOP shares the slot of the instruction before it. */
    NOP_FUSION(""),
    /** Of an addition of memory to a register. Here and below, an address is a base and a displacement unless it is indexed. */
    LOAD_OPERATE_SLOTS("slots"),
    INDEXED_LOAD_OPERATE_SLOTS("slots"),
    /** Of a vector operation whose destination is none of its sources, with an indexed address. */
    INDEXED_THREE_OPERAND_SLOTS("slots"),
    STORE_SLOTS("slots"),
    INDEXED_STORE_SLOTS("slots"),
    /** Of an addition of a register to memory. */
    UPDATE_SLOTS("slots"),
    INDEXED_UPDATE_SLOTS("slots"),
    /** Of an instruction that only adds up a base, an index and a displacement. */
    THREE_PART_SUM_SLOTS("slots"),

    /** Whether a reload of a 64-bit general register, by the store's own base and displacement, is quicker than any load. */
    MEMORY_RENAMING(""),
    /** From the data of such a store to the result of the reload, in a small loop, whether or not it is renamed. */
    RELOAD_LATENCY("cycles"),
    /** The same with a displacement that does not fit into a byte. The others of this kind have one that does. */
    FAR_RELOAD_LATENCY("cycles"),
    /** The same where the load reaches the place through another register, which only a predictor can rename. */
    ALIASED_RELOAD_LATENCY("cycles"),
    /** From one addition to a 64-bit word of memory to the next, in a small loop. */
    UPDATE_LATENCY("cycles"),
    /** The same in a loop of 64 such additions. */
    UNROLLED_UPDATE_LATENCY("cycles"),
    /** As {@link #UPDATE_LATENCY}, for a byte. A core may rename that, and not a byte that a load extends. */
    UPDATE_LATENCY_8("cycles"),
    /** As {@link #RELOAD_LATENCY}, for 32 bits. */
    RELOAD_LATENCY_32("cycles"),
    /** For 8 bits, which the load extends with zeros. */
    RELOAD_LATENCY_8("cycles"),
    /** For 64 bits, with the same index in both addresses. */
    INDEXED_RELOAD_LATENCY("cycles"),
    /** For 64 bits, with the stack pointer as the base. */
    STACK_RELOAD_LATENCY("cycles"),
    /** From the data of a push to the result of the pop after it. */
    PUSH_POP_LATENCY("cycles"),
    /** The most pairs of a store and its reload that a loop may have with all of them renamed. 128 stands for more too. */
    RENAMED_PAIRS("pairs"),
    /** The same with the stack pointer as the base. */
    STACK_RENAMED_PAIRS("pairs"),
    /** The most stores to other places that may lie between a store and a reload that is renamed. */
    RENAMING_DISTANCE("stores"),

    /** What an index without a scale adds to {@link #LOAD_LATENCY}. */
    INDEX_LATENCY("cycles"),
    SCALED_INDEX_LATENCY("cycles"),
    /** What a segment adds to it whose base is not zero. */
    SEGMENT_LATENCY("cycles"),
    /** The latency of a load whose base comes straight from another load, with a small displacement. */
    POINTER_CHASE_LATENCY("cycles"),
    LOADS("loads a cycle"),
    VECTOR_LOADS("loads a cycle"),
    /** Of general registers, where consecutive stores go to one cache line. */
    STORES_TO_ONE_LINE("stores a cycle"),
    /** Where each goes to another line than the one before. */
    STORES_TO_MANY_LINES("stores a cycle"),
    /** The aligned block within which consecutive stores reach the cache together. Unknown where none do. */
    STORE_BLOCK("bytes"),
    /** How many stores to such a block go together. Three stands for more too, which the store ports hide. */
    STORES_PER_COMMIT("stores"),
    VECTOR_STORES("stores a cycle"),
    /** The best rate of loads and stores together. */
    ACCESSES("accesses a cycle"),
    /** A store of a byte and one of four bytes to another line. Part of a word may have to be merged with what the cache has. */
    NARROW_STORE("cycles"),
    /** A store and a load of what it stored, in copies that form no chain. */
    FORWARDED_PAIR("cycles"),
    /** The same with a load from elsewhere. */
    UNRELATED_PAIR("cycles"),
    /** A chain of four loads, in copies that do not wait for each other. It shows how many loads may wait for their addresses. */
    LOAD_CHAINS("cycles"),
    /** The same for three loads and a store to where they lead. It shows how often loads wait for a store that has no address yet. */
    LATE_STORE_ADDRESS("cycles"),
    /** From one locked addition to a word of memory to the next. */
    LOCKED_UPDATE("cycles"),

    /**
     * What a ring of a floating-point product and an integer vector addition takes beyond their latencies: the sum of both
     * directions, which no ring can tell apart.
     */
    FLOAT_INTEGER_BYPASS("cycles"),
    /** The same for a floating-point product and an integer vector AND. */
    FLOAT_LOGIC_BYPASS("cycles"),
    /** For a floating-point product and a floating-point AND. */
    FLOAT_FLOAT_LOGIC_BYPASS("cycles"),
    /** For a floating-point product and an integer shuffle. */
    FLOAT_SHUFFLE_BYPASS("cycles"),
    /** For a floating-point product and a floating-point shuffle. */
    FLOAT_FLOAT_SHUFFLE_BYPASS("cycles"),
    /** For an integer vector addition and a floating-point shuffle. */
    INTEGER_SHUFFLE_BYPASS("cycles"),
    /** For a floating-point product and a floating-point sum. */
    PRODUCT_SUM_BYPASS("cycles"),
    /**
     * A move of a vector's sign bits to a general register, beside a link of an unrelated chain of additions. It is above one where
     * such a result takes its cycle from an integer port.
     */
    TRANSFER_BESIDE_CHAIN("cycles"),

    /** A round of an addition to the stack pointer and a pop that takes it back. The addition alone would take one cycle. */
    STACK_ADJUSTMENT("cycles"),
    /** The rate of moves between general registers that do not depend on each other. */
    INDEPENDENT_MOVES("moves a cycle"),
    /** The rate of a chain of additions of a small immediate to a 64-bit register; zero if each takes a cycle. */
    IMMEDIATE_FOLDING("additions a cycle"),
    /**
     * How much longer than their ports allow a mix of two vector additions takes, one of which has only some of the other's ports.
     * A core that picks the port at dispatch, from stale counts, leaves some idle.
     */
    PORT_ASSIGNMENT_LOSS("percent");

    /** The most {@link #RENAMED_PAIRS} that are tried. A core that renames so many has shown no limit. */
    public static final int MOST_RENAMED_PAIRS = 128;

    private final String unit;

    CoreProperty(String unit) {
        this.unit = unit;
    }

    /** Such as "224 entries" or "yes". */
    public String spell(double value) {
        String answer = value > 0 ? "yes" : "no";
        String counted = value == 1 ? unit.replaceFirst("(?<=ch|ss)es\\b|s\\b", "") : unit;
        return unit.isEmpty()
                ? answer
                : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString() + " " + counted;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
