package installed;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Scanner;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;

/** Takes its JARs for files, and their folder for its home. */
public final class Main {
    private Main() {}

    /** Does what its argument says. */
    public static void main(String[] arguments) throws Exception {
        URL source = Main.class.getProtectionDomain().getCodeSource().getLocation();
        if (arguments[0].equals("urls")) {
            urls(source);
            return;
        }
        Path jar = Paths.get(source.toURI());
        switch (arguments[0]) {
            case "files":
                files(jar);
                urls(source);
                break;
            case "tools":
                tools(jar);
                break;
            case "tree":
                tree(jar.getParent());
                break;
            case "write":
                write(jar.getParent());
                break;
            default:
                generate(arguments[1]);
        }
    }

    private static void files(Path jar) throws Exception {
        Path home = jar.getParent();
        String text = Main.class.getResource("Main.class").getPath();
        File cut = new File(text.substring("file:".length(), text.indexOf("!/")));
        try (JarFile file = new JarFile(cut.getCanonicalFile())) {
            System.out.println(file.getEntry("installed/Main.class").getSize() > 0);
        }
        try (FileSystem zip = FileSystems.newFileSystem(jar.toRealPath(), (ClassLoader) null)) {
            System.out.println(Files.exists(zip.getPath("installed/Main.class")));
        }
        System.out.println(Files.size(jar) == Files.readAllBytes(jar).length);
        System.out.println(Files.isSameFile(jar, Paths.get(System.getProperty("java.class.path"))));
        System.out.println(Arrays.asList(home.resolve("lib").toFile().list()));
        System.out.println(Files.isRegularFile(home.resolve("lib/../config/../lib/library.jar")));
        System.out.println(line(Main.class.getResource("/colour.txt")));
        System.out.println(ClassLoader.getSystemClassLoader().getClass().getName());
        URL[] library = {home.resolve("lib/library.jar").toUri().toURL()};
        try (URLClassLoader isolated = new URLClassLoader(library, null)) {
            System.out.println(isolated.loadClass("library.Greeting").getClassLoader() == isolated);
        }
    }

    private static void urls(URL source) throws Exception {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
        factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "file");
        String document = Main.class.getResource("page.xml").toString();
        System.out.println(
                factory.newDocumentBuilder().parse(document).getDocumentElement().getTextContent());
        if (!source.getProtocol().equals("file")) {
            java.net.JarURLConnection root = (java.net.JarURLConnection) source.openConnection();
            System.out.println(root.getJarFileURL().getProtocol() + root.getJarFile().size());
        }
    }

    private static void tools(Path jar) throws Exception {
        Path user = Files.write(Paths.get("User.java"), bytes("class User { library.Greeting g; }"));
        String classPath = System.getProperty("java.class.path");
        System.out.println(
                ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", classPath, "" + user));
        String java = System.getProperty("java.home") + "/bin/java";
        String library = jar.resolveSibling("lib/library.jar").toString();
        new ProcessBuilder(java, "-cp", library, "library.Greeting").inheritIO().start().waitFor();
    }

    private static void tree(Path home) throws Exception {
        try (Stream<Path> all = Files.walk(home.resolve("data"))) {
            TreeSet<String> names = new TreeSet<>();
            all.forEach(path -> names.add(home.relativize(path).toString()));
            System.out.println(names);
        }
        System.out.println(line(home.resolve("data/deep/a.txt").toUri().toURL()));
        new ProcessBuilder(home.resolve("bin/tool").toString()).inheritIO().start().waitFor();
        Files.write(home.resolve("data/deep/a.txt"), bytes("rewritten"));
        Files.write(home.resolve("data/deep/b.txt"), bytes("new"));
    }

    private static void write(Path home) throws IOException {
        Path mark = home.resolve("data/mark");
        System.out.println(Files.exists(mark));
        Files.createDirectories(mark.getParent());
        Files.write(mark, bytes(""));
    }

    /** Defines a class with no domain in the library's package, before any of the library's. */
    private static void generate(String file) throws Exception {
        Method define =
                ClassLoader.class.getDeclaredMethod(
                        "defineClass", String.class, byte[].class, int.class, int.class);
        define.setAccessible(true);
        byte[] bytes = Files.readAllBytes(Paths.get(file));
        define.invoke(Main.class.getClassLoader(), "library.Made", bytes, 0, bytes.length);
        System.out.println(Arrays.toString(Class.forName("library.Greeting").getSigners()));
    }

    private static String line(URL url) throws IOException {
        return new Scanner(url.openStream(), "UTF-8").nextLine();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
