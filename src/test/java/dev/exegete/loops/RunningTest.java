package dev.exegete.loops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.Cli;
import dev.exegete.Fixtures;
import dev.exegete.Processes;
import dev.exegete.Timings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops run for real, and are not timed. */
class RunningTest {
    static final String NEXT = "; inc %rcx; cmp %rcx, %rdx; jne 1b";

    static List<Map<String, String>> rows(String command, String code, Object... more) {
        Fixtures.needX86Host();
        Processes.Done done = Cli.withInput(
                code.replace("; ", "\n") + "\n",
                Stream.concat(Stream.of(command, "-", "--format=csv", Timings.BUDGET), Stream.of(more))
                        .toArray());
        assertThat(done.out()).as(done.err()).isNotEmpty();
        return Cli.rows(done);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1: movdqa 1(%rdi), %xmm1; add $16, %rdi; cmp %rdi, %rsi; jne 1b",
                "1: addps (%rsi,%rcx), %xmm0; movaps %xmm0, (%rdi,%rcx); add $16, %rcx; cmp $4096, %rcx; jne 1b",
                "1: mov (%rsi), %al; mov %al, (%rdi,%rsi); dec %rsi; sub $1, %rdx; jae 1b",
                "1: mov (%rdi), %rax; xchg %rax, (%rsi); mov %rax, (%rdi); add $8, %rdi; sub $8, %rsi; cmp %rsi, %rdi; jb 1b",
                "1: addsd (%rdi), %xmm0; add %r8, %rdi; dec %ecx; jg 1b",
                "jmp 2f; 1: mov -24(%rbp), %rax; movslq -4(%rbp), %rdx; addl $1, (%rax,%rdx,4); addl $1, -4(%rbp); 2: mov -4(%rbp), %eax; cmp -28(%rbp), %eax; jl 1b",
                "1: mov (%rdi,%rcx,8), %rax; add 16(%rax), %rsi" + NEXT,
                "1: movzbl (%rsi,%rcx), %eax; incl table(,%rax,4)" + NEXT,
                "1: mov (%rdi), %rax; xor %edx, %edx; div %rsi; add $8, %rdi; cmp %rdi, %r8; jne 1b",
                "1: movzwl (%rsi), %eax; mov %cx, (%rdi,%rax,2); addw $31, (%rsi)" + NEXT,
                "1: vmovq %xmm3, %rax; movzbl (%rsi,%rcx), %ebx; mov %bl, (%rax,%rcx)" + NEXT,
                "1: cmpb %sil, (%rdi,%rcx); je .Lfound" + NEXT,
                "1: mov $111, %ebx; .byte 100, 103, 144; dec %rbx; jne 1b"
            })
    void aLoopEndsByItsOwnBranchWithinMemoryThatWasMappedForIt(String code) {
        assertThat(rows("loops", code, "--runner=env")).singleElement().satisfies(row -> {
            assertThat(row.get("status")).as(row.get("note")).isEqualTo("executed");
            assertThat(row.get("note")).doesNotContain("counter", "after faults");
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1: mov 8(%rax), %rax; test %rax, %rax; jne 1b | executed | a counter and its branch are added",
                "1: inc %rdi; cmpb $0, (%rdi); jne 1b | executed | a counter",
                "1: mov %rsi, %rcx; shr %rcx; lea (%rax,%rcx,4), %r8; cmp %edx, (%r8); cmovl %r8, %rax; sub %rcx, %rsi; cmp $1, %rsi; ja 1b | executed | a counter",
                "1: mov %rdx, %rcx; xor %edx, %edx; div %rcx; mov %rcx, %rax; test %rdx, %rdx; jne 1b | executed | a counter",
                "1: call elsewhere; jmp 1b | skipped | it has a call, at line 1",
                "1: call *%rax; jmp 1b | skipped | it has a call, at line 1",
                "1: xor %eax, %eax; 2: inc %eax; cmp $9000, %eax; jne 2b; jmp 1b | skipped | the 9000 trips of the loop at line 2",
                "1: mov (%rdi), %eax; 2: dec %eax; jne 2b; jmp 1b | executed | does not go round",
                "1: syscall; jmp 1b | skipped | it has syscall at line 1",
                "1: rep stosb; jmp 1b | skipped | a repeated stosb",
                "1: fldz; fdiv %st(0), %st; fstp %st(0); jmp 1b | skipped | did not stay ordinary",
                "1: mov 0, %rax; jmp 1b | faulted | SIGSEGV"
            })
    void whatCannotBeRunAsItIsSaysSo(String code, String status, String note) {
        assertThat(rows("loops", code, "--runner=env").getFirst())
                .containsEntry("status", status)
                .containsEntry("cycles", "")
                .hasEntrySatisfying("note", own -> assertThat(own).contains(note));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-c -ffunction-sections",
                "-shared -fPIC",
                "-shared -fPIC -fno-plt",
                "-S -masm=intel",
                "-shared -fPIC -fno-jump-tables -o \"$1.so\" \"$0\" && objdump -d \"$1.so\" >\"$1\" #"
            })
    void aCallWithinTheFileAndASwitchRunHoweverTheyAreBuilt(String flags, @TempDir Path folder) throws IOException {
        Fixtures.needX86Host();
        Path source = Files.writeString(folder.resolve("a.c"), """
                __attribute__((noinline)) long mix(long a) { return a * 77 ^ a >> 3; }
                long walk(const int *kinds, long n, long s) {
                  for (long i = 0; i < n; i++) {
                    s = mix(s);
                    switch (kinds[i]) {
                      case 0: s += 3; break; case 1: s ^= i; break; case 2: s *= 9; break;
                      case 3: s -= n; break; case 4: s >>= 1; break; case 5: s |= 64; break;
                    }
                  }
                  return s;
                }
                """);
        Path built = folder.resolve("a.out");
        assertThat(Processes.run(
                                Map.of(),
                                "sh",
                                "-c",
                                "cc -O2 " + flags + " \"$0\" -o \"$1\"",
                                source.toString(),
                                built.toString())
                        .code())
                .isZero();
        Processes.Done done = Cli.run("loops", built, "--function=walk", "--runner=env", "--listing");
        assertThat(done.out())
                .as(done.err())
                .contains("executed", "it includes what is called at", "callq mix", "retq");
    }

    @Test
    void aDivisorThatIsSetIsUsed() {
        assertThat(rows("loops", "1: xor %edx, %edx; div %rsi; dec %rcx; jne 1b", "--runner=env", "--set", "rsi=0")
                        .getFirst()
                        .get("note"))
                .contains("SIGFPE");
        assertThat(rows(
                                "loops",
                                "1: xor %edx, %edx; divl (%rsi); add $4, %rsi; dec %rcx; jne 1b",
                                "--runner=env",
                                "--fill",
                                "0")
                        .getFirst()
                        .get("note"))
                .contains("SIGFPE");
    }
}
