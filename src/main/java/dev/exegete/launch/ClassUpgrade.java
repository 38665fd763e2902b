package dev.exegete.launch;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A step of the launcher's build: raises the classes of a jar to Java 8's format, with their code unchanged. The JVM's
 * start-up cache leaves out classes as old as picocli's, and loading them takes a fifth of a short run.
 */
public final class ClassUpgrade {
    private ClassUpgrade() {}

    /** Rewrites the jar named by the one argument. Another copy of it must be on the class path. */
    public static void main(String[] args) throws IOException {
        ClassFile classes = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
        ClassTransform version = (builder, element) -> builder.with(
                element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : element);
        ClassTransform upgrade = version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]));
                Stream<Path> entries = Files.walk(jar.getPath("/"))) {
            for (Path entry :
                    entries.filter(path -> path.toString().endsWith(".class")).toList()) {
                var model = classes.parse(entry);
                if (model.majorVersion() < ClassFile.JAVA_6_VERSION) {
                    Files.write(entry, classes.transformClass(model, upgrade));
                }
            }
        }
    }
}
