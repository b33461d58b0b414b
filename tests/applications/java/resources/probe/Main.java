package probe;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import java.util.zip.ZipInputStream;

/** Prints what it learns of its own resources, in words that do not depend on where they lie. */
public final class Main {
    static final ClassLoader LOADER = Main.class.getClassLoader();
    static final URL ROOT = Main.class.getProtectionDomain().getCodeSource().getLocation();

    private Main() {}

    /** Runs the probe that the argument names. */
    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "contract":
                Urls.probe();
                Nio.probe();
                Thread.currentThread().interrupt();
                print("late class", () -> Class.forName("probe.Main$Late").getName());
                print("late file", () -> digest(LOADER.getResourceAsStream("data/big")));
                print("interrupted", Thread::interrupted);
                break;
            case "names":
                names();
                break;
            case "large":
                large();
                break;
            default:
                foreign();
        }
    }

    private static void names() throws Exception {
        URL url = LOADER.getResource("a b#+%41文😀/😀 #+%.txt");
        System.out.println(line(url.openStream()));
        System.out.println(line(url.toURI().toURL().openStream()));
        try (FileSystem zip = FileSystems.newFileSystem(url.toURI(), Collections.emptyMap())) {
            System.out.println(line(Files.newInputStream(zip.provider().getPath(url.toURI()))));
        }
        for (String name : new String[] {"odd.A b#+%41", "probe.Main$类", "probe.Main$𠀀"}) {
            URL file = LOADER.getResource(name.replace('.', '/') + ".class");
            boolean isClassFile = file.openStream().read() == 0xca;
            System.out.println(isClassFile && Class.forName(name).getName().equals(name));
        }
    }

    private static void large() throws Exception {
        URL url = LOADER.getResource("large");
        print("URL", () -> digest(url.openStream()));
        try (FileSystem zip = FileSystems.newFileSystem(url.toURI(), Collections.emptyMap())) {
            print("path", () -> digest(Files.newInputStream(zip.getPath("large"))));
        }
        try (ZipInputStream jar = new ZipInputStream(ROOT.openStream())) {
            while (!jar.getNextEntry().getName().equals("large")) {
                jar.closeEntry();
            }
            print("JAR", () -> digest(jar));
        }
    }

    /** Only for a vault. */
    private static void foreign() throws Exception {
        URL own = LOADER.getResource("data/plain.txt");
        URL jdks = new URL("jar:file:/other.jar!/").openConnection().getURL();
        withheld("inherited handler", new URL(jdks, own.toString()));

        URLStreamHandler copying =
                new URLStreamHandler() {
                    @Override
                    protected URLConnection openConnection(URL url) throws IOException {
                        try (InputStream jar = ROOT.openStream()) {
                            Files.copy(jar, Paths.get("copy.jar"));
                        }
                        return Paths.get("copy.jar").toUri().toURL().openConnection();
                    }
                };
        URL.setURLStreamHandlerFactory(protocol -> protocol.equals("jar") ? copying : null);
        withheld("handler in charge", new URL(own.toString()));
        print("loader's URL", () -> line(own.openStream()));
    }

    private static void withheld(String label, URL url) {
        try {
            System.out.println(label + ": " + line(url.openStream()));
        } catch (IOException e) {
            System.out.println(label + ": " + (e.toString().contains("withheld") ? "withheld" : e));
        }
    }

    /** Prints a result, or that there is no such file. Any other failure ends the run. */
    static void print(String label, Callable<Object> fact) throws Exception {
        Object result;
        try {
            result = fact.call();
        } catch (java.io.FileNotFoundException | java.nio.file.NoSuchFileException e) {
            result = "no such file";
        }
        System.out.println(label + ": " + result);
    }

    static String line(InputStream input) {
        return new Scanner(input, "UTF-8").nextLine();
    }

    static String digest(InputStream input) throws IOException {
        CRC32 crc = new CRC32();
        byte[] buffer = new byte[10_000];
        long size = 0;
        for (int count; (count = input.read(buffer)) > 0; size += count) {
            crc.update(buffer, 0, count);
        }
        return size + " bytes, CRC " + crc.getValue();
    }

    static final class Late {}

    static final class 类 {}

    static final class 𠀀 {}
}
