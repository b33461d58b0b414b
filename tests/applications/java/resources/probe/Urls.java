package probe;

import static probe.Main.LOADER;
import static probe.Main.ROOT;
import static probe.Main.digest;
import static probe.Main.line;
import static probe.Main.print;

import java.io.ByteArrayOutputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarInputStream;
import java.util.zip.ZipOutputStream;

final class Urls {
    private Urls() {}

    static void probe() throws Exception {
        String[] files = {"plain.txt", "a b#c+d%20e 文.txt", "deep/empty", "big"};
        for (String name : files) {
            connection(LOADER.getResource("data/" + name));
        }
        connection(LOADER.getResource("probe/Urls.class"));
        relatives(LOADER.getResource("data/plain.txt"));
        jarFile();
        print("release", () -> line(LOADER.getResourceAsStream("data/release.txt")));
        print("absent", () -> LOADER.getResource("data/absent"));
        print("directories", () -> Collections.list(LOADER.getResources("data/deep/")).size());
        try (URLClassLoader child = new URLClassLoader(new URL[] {ROOT}, null)) {
            print("child's class", () -> child.loadClass("probe.Nio").getClassLoader() == child);
            print("child's release", () -> line(child.getResourceAsStream("data/release.txt")));
        }
        // Tomcat does this, which clears the JDK's table of handlers.
        URL.setURLStreamHandlerFactory(protocol -> null);
        connection(new URL(LOADER.getResource("data/plain.txt").toString()));
    }

    private static void connection(URL url) throws Exception {
        JarURLConnection connection = (JarURLConnection) url.openConnection();
        print("entry", () -> connection.getEntryName() + " " + connection.getJarEntry().getTime());
        print("length", connection::getContentLength);
        print("type", connection::getContentType);
        print("available", () -> url.openStream().available());
        print("content", () -> digest(connection.getInputStream()));
        URL rebuilt = url.toURI().toURL();
        print("rebuilt", () -> digest(rebuilt.openStream()));
        print("equal", () -> rebuilt.equals(url) && rebuilt.hashCode() == url.hashCode());
    }

    private static void relatives(URL url) throws Exception {
        String[] specs = {
            "release.txt", "deep/empty", "./deep/../plain.txt", "/data/plain.txt", "absent",
            "plain.txt#part", "a b%23c+d%2520e %e6%96%87.txt", "deep", "deep/", "#part"
        };
        for (String spec : specs) {
            // Without the fragment that a multi-release JAR's URLs have.
            URL other = new URL(new URL("jar:" + url.getFile()), spec);
            print(spec, () -> other.toString().substring(other.toString().indexOf("!/")));
            print(spec, () -> digest(other.openStream()));
        }
    }

    private static void jarFile() throws Exception {
        URL top = new URL("jar:" + ROOT + "!/");
        JarFile jar = ((JarURLConnection) top.openConnection()).getJarFile();
        print("name", () -> jar.getName().endsWith("resources.jar") + " " + jar.size());
        print("manifest", () -> jar.getManifest().getMainAttributes().getValue("Main-Class"));
        print("directory", () -> jar.getJarEntry("data").isDirectory());
        if (!System.getProperty("java.version").startsWith("1.")) {
            print("multi-release", () -> JarFile.class.getMethod("isMultiRelease").invoke(jar));
        }
        TreeSet<String> facts = new TreeSet<>();
        for (JarEntry entry : Collections.list(jar.entries())) {
            String content = digest(jar.getInputStream(entry));
            facts.add(entry + " " + entry.getSize() + " " + entry.getTime() + " " + content);
        }
        try (JarInputStream stream = new JarInputStream(ROOT.openStream())) {
            print("streamed manifest", () -> stream.getManifest().getMainAttributes().size());
            for (JarEntry entry; (entry = stream.getNextJarEntry()) != null; ) {
                facts.add("streamed " + entry + " " + entry.getTime() + " " + digest(stream));
            }
        }
        facts.forEach(System.out::println);
        try (ZipOutputStream copy = new ZipOutputStream(new ByteArrayOutputStream())) {
            copy.putNextEntry(jar.getJarEntry("data/deep/empty"));
        }
    }
}
