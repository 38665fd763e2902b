package dev.exegete.llvm;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which machine to generate for. What is left out is taken from the host. */
public record Subtarget(@Nullable String triple, @Nullable String cpu, List<String> attributes) {
    public static final Subtarget HOST = new Subtarget(null, null, List.of());

    public boolean namesCpu() {
        return cpu != null && !cpu.equals("native");
    }
}
