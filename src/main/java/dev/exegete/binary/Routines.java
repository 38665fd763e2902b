package dev.exegete.binary;

import dev.exegete.failure.BadInputException;
import dev.exegete.llvm.Bytes;
import dev.exegete.semantics.Instruction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentHashMap;

/** Reads functions as blocks of instructions, and remembers the last few. Thread-safe. */
public final class Routines {
    private static final int REMEMBERED = 256;

    /** A function's graph, and the instructions of its blocks. */
    public final class Routine {
        private final FlowGraph graph;
        private final Map<Block, List<Instruction>> code = new ConcurrentHashMap<>();

        private Routine(FunctionCode function) {
            this.graph = FlowGraph.of(reader.llvm(), function);
        }

        public FlowGraph graph() {
            return graph;
        }

        public FunctionCode function() {
            return graph.function();
        }

        /** Throws {@link BadInputException} unless all of it is whole instructions. */
        public List<Instruction> code(Block block) {
            return code.computeIfAbsent(block, _ -> reader.read(function(), block.start(), block.end()));
        }

        /** The same, with nothing for a block that cannot be read. */
        public List<Instruction> readable(Block block) {
            try {
                return code(block);
            } catch (BadInputException e) {
                return List.of();
            }
        }
    }

    private record Key(Surroundings file, long address, Bytes code) {}

    private final InstructionReader reader;
    private final SequencedMap<Key, Routine> known = new LinkedHashMap<>();

    public Routines(InstructionReader reader) {
        this.reader = reader;
    }

    public synchronized Routine of(FunctionCode function) {
        if (known.size() > REMEMBERED) {
            known.pollFirstEntry();
        }
        return known.computeIfAbsent(
                new Key(function.file(), function.address(), function.code()), _ -> new Routine(function));
    }
}
