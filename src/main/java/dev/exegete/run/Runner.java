package dev.exegete.run;

import dev.exegete.failure.EnvironmentException;
import dev.exegete.harness.Mappings;
import dev.exegete.harness.Program;
import dev.exegete.harness.Reply;
import dev.exegete.harness.Script;
import dev.exegete.harness.Startup;
import java.util.List;
import java.util.Optional;

/** Starts programs: here or behind ssh, and in either place directly or behind a command such as an emulator. */
public final class Runner implements AutoCloseable {
    private final List<String> command;
    private final List<String> prefix;
    private final ProcessSupervisor keeper = new ProcessSupervisor();
    private final Site site;

    /** With an empty command, programs run directly. One that starts with ssh connects now. */
    public Runner(List<String> command) {
        this.command = List.copyOf(command);
        Optional<SshCommand> ssh = SshCommand.of(command);
        this.prefix = ssh.map(SshCommand::remote).orElse(this.command);
        this.site = ssh.isPresent() ? new SshSite(ssh.get(), keeper) : new LocalSite(keeper);
    }

    /** Whether there is no runner at all. */
    public boolean isDirect() {
        return command.isEmpty();
    }

    /** Whether programs run on a CPU with nothing in between, so that their time means something. */
    public boolean isBare() {
        return prefix.isEmpty();
    }

    /** The kernel's name for the instruction set of the machine behind ssh, if that is where programs run. */
    public Optional<String> remoteArchitecture() {
        return site instanceof SshSite remote ? Optional.of(remote.architecture()) : Optional.empty();
    }

    /** The CPUs that programs run on. */
    public Cpus cpus() {
        return site.cpus();
    }

    /** What is done with a program before it is handed out. */
    public interface Preparation {
        void prepare(Child child) throws Child.Lost;
    }

    /** Starts the program and prepares it. Its file is gone by the time that this returns. */
    public Child start(Program program, Preparation preparation) {
        Site.Started started = site.start(program.elf(), prefix);
        Child child = new Child(started.process(), keeper, site);
        try {
            preparation.prepare(child);
            return child;
        } catch (Child.Lost e) {
            throw new EnvironmentException(
                    (isDirect() ? "the measuring program" : "the runner '" + String.join(" ", command) + "'")
                            + " did not start: " + e.getMessage(),
                    e);
        } catch (RuntimeException e) {
            child.close();
            throw e;
        } finally {
            started.cleanUp().run();
        }
    }

    /** Starts a program that reports its faults, has its memory and counters, and can do nothing else. */
    Child startConfined(Program program, Opening counters) {
        return start(program, child -> {
            Script first = new Script(program);
            Startup.catchFaults(first, program);
            Optional<Mappings> mappings = program.space().map(space -> Mappings.add(first, space));
            Reply reply = child.exchange(first);
            mappings.ifPresent(made -> made.check(reply));
            Script last = new Script(program);
            int result = Startup.confine(last, program, counters.open(child));
            long refused = child.exchange(last).words().get(result);
            // Emulators refuse the filter, since they make system calls of their own. The kernel of a small board may
            // lack it.
            if (isDirect() && refused != 0) {
                throw new EnvironmentException(
                        "the kernel refused the seccomp filter that confines measured code (errno " + -refused
                                + "); Exegete needs Linux 4.17 or later with seccomp");
            }
        });
    }

    /** Opens a program's counters, and gives the files that it must go on using. */
    interface Opening {
        List<Integer> open(Child child) throws Child.Lost;
    }

    @Override
    public void close() {
        site.close();
        keeper.close();
    }

    /** Whether a kernel that calls its instruction set {@code kernel} runs what LLVM calls {@code llvm}. */
    public static boolean runs(String kernel, String llvm) {
        return kernel.startsWith(llvm.replace("powerpc", "ppc").replaceFirst("el$", ""));
    }
}
