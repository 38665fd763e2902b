package dev.exegete.jobs;

import dev.exegete.binary.CodeFile;
import dev.exegete.binary.FoundLoop;
import dev.exegete.binary.LoopFinder;
import dev.exegete.binary.LoopSites;
import dev.exegete.format.Source;
import dev.exegete.llvm.Llvm;
import dev.exegete.loops.InputLoop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds the loops of files, and says what of a file is left out. */
record FileLoops(List<Supplier<CodeFile.Candidate>> readers, Consumer<String> warn) {
    CodeFile read(Source source) {
        CodeFile file = CodeFile.read(source, readers);
        file.warnings().forEach(warn);
        return file;
    }

    /** Those of the functions whose symbols are {@code wanted}, as {@link LoopSites#chosen} picks them by {@code patterns}. */
    List<InputLoop> find(CodeFile file, Llvm llvm, Predicate<String> wanted, List<String> patterns) {
        List<InputLoop> loops = new ArrayList<>();
        Queue<String> unreadable = new ConcurrentLinkedQueue<>();
        file.parts().forEach(part -> {
            List<FoundLoop> found = LoopFinder.find(
                    llvm,
                    part.functions().filter(function -> wanted.test(function.name())),
                    (function, offset) -> unreadable.add(
                            part.name() + ": " + function.name() + " has bytes at " + function.place(offset)));
            LoopSites.chosen(found, patterns).forEach(loop -> loops.add(new InputLoop(part.name(), loop)));
        });
        if (!unreadable.isEmpty()) {
            warn.accept(Collections.min(unreadable) + " that are no instruction of " + llvm.cpu()
                    + ", so a loop may be missing"
                    + (unreadable.size() > 1 ? ", as in " + (unreadable.size() - 1) + " more functions" : "")
                    + "; check --mcpu and --mattr");
        }
        return loops;
    }
}
