import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Compiles the bridge's Java sources, for the Rust build, classvault.jar and the linter alike. With
 * JDK 11 or later: {@code java Compile.java SOURCES OUTPUT [JAVAC_OPTION...]}, where SOURCES is this
 * file's folder. The classes go to {@code OUTPUT/library} and {@code OUTPUT/launcher}.
 */
final class Compile {
    private Compile() {}

    public static void main(String[] arguments) throws IOException {
        Path sources = Path.of(arguments[0]);
        Path output = Path.of(arguments[1]);
        Path library = Files.createDirectories(output.resolve("library"));
        List<String> options = new ArrayList<>(List.of(arguments).subList(2, arguments.length));
        options.addAll(List.of("-Xlint:-options", "-encoding", "UTF-8", "-cp", library.toString()));

        compile(options, 8, library, sources.resolve("java"));
        // Module layers need classes that JDK 8 lacks, and are never loaded there.
        compile(options, 9, library, sources.resolve("java9"));
        Path launcher = sources.resolve("launcher");
        Path derived = deriveForJdk8(sources, Files.createDirectories(output.resolve("jdk8")));
        compile(options, 8, output.resolve("launcher"), launcher, sources.resolve("stubs"), derived);
    }

    private static void compile(List<String> options, int release, Path classes, Path... folders)
            throws IOException {
        List<String> arguments = new ArrayList<>(options);
        arguments.addAll(List.of("--release", Integer.toString(release), "-d", classes.toString()));
        for (Path folder : folders) {
            try (Stream<Path> files = Files.walk(folder)) {
                files.map(Path::toString)
                        .filter(name -> name.endsWith(".java"))
                        .sorted()
                        .forEach(arguments::add);
            }
        }
        String[] all = arguments.toArray(new String[0]);
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, all) != 0) {
            System.exit(1);
        }
    }

    /** JDK 8 has the class path's superclass in another package. */
    private static Path deriveForJdk8(Path sources, Path derived) throws IOException {
        for (String source :
                List.of(
                        "launcher/dev/classvault/internal/GatedClassPath.java",
                        "stubs/jdk/internal/loader/Resource.java",
                        "stubs/jdk/internal/loader/URLClassPath.java")) {
            Path file = sources.resolve(source);
            Path copy = derived.resolve(renamedForJdk8(file.getFileName().toString()));
            Files.writeString(copy, renamedForJdk8(Files.readString(file)));
        }
        return derived;
    }

    private static String renamedForJdk8(String text) {
        return text.replace("jdk.internal.loader", "sun.misc")
                .replace("GatedClassPath", "GatedClassPath8");
    }
}
