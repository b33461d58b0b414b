package bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;

/**
 * Takes {@code TASK NAMES}, and does the task on the resources in that file or on the JAR of the
 * first one. It prints a sum, and then the nanoseconds that the task took.
 */
public final class Corner {
    private static final ClassLoader LOADER = Corner.class.getClassLoader();

    private Corner() {}

    public static void main(String[] args) throws Exception {
        List<String> names = Files.readAllLines(Paths.get(args[1]));
        URL first = LOADER.getResource(names.get(0));
        JarURLConnection connection = (JarURLConnection) first.openConnection();
        Path jar = Paths.get(connection.getJarFileURL().toURI());
        switch (args[0]) {
            case "random":
                time(() -> readOnThreads(names));
                break;
            case "walk-file":
                timeProcessor(() -> walk(new JarFile(jar.toFile())));
                break;
            case "walk-url":
                timeProcessor(() -> walk(connection.getJarFile()));
                break;
            case "first-byte":
                time(() -> firstBytes(names, 1));
                break;
            case "first-byte-again":
                time(() -> firstBytes(names, 100));
                break;
            case "open-zip":
                time(() -> Files.size(zip(jar).getPath(names.get(0))));
                break;
            case "read-zip":
                FileSystem open = zip(jar);
                time(() -> readAll(open));
                break;
            default:
                time(Corner::findXmlParsers);
        }
    }

    private static void time(Callable<Long> task) throws Exception {
        long start = System.nanoTime();
        long sum = task.call();
        long time = System.nanoTime() - start;
        System.out.println(sum + "\n" + time);
    }

    /** Gives the time of all threads together. */
    private static void timeProcessor(Callable<Long> task) throws Exception {
        com.sun.management.OperatingSystemMXBean system =
                ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        long start = system.getProcessCpuTime();
        long sum = task.call();
        long time = system.getProcessCpuTime() - start;
        System.out.println(sum + "\n" + time);
    }

    private static long readOnThreads(List<String> names) throws Exception {
        Random random = new Random(1);
        Callable<Long> reader =
                () -> {
                    long sum = 0;
                    for (int i = 0; i < 2000; i++) {
                        String name = names.get(random.nextInt(names.size()));
                        sum += count(LOADER.getResourceAsStream(name));
                    }
                    return sum;
                };
        ExecutorService threads = Executors.newFixedThreadPool(16);
        long sum = 0;
        for (Future<Long> read : threads.invokeAll(Collections.nCopies(16, reader))) {
            sum += read.get();
        }
        threads.shutdown();
        return sum;
    }

    private static long walk(JarFile jar) throws IOException {
        List<JarEntry> entries = Collections.list(jar.entries());
        Collections.shuffle(entries, new Random(1));
        long sum = 0;
        for (JarEntry entry : entries) {
            sum += count(jar.getInputStream(entry));
        }
        return sum;
    }

    private static long firstBytes(List<String> names, int rounds) throws IOException {
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            for (String name : names) {
                try (InputStream input = LOADER.getResourceAsStream(name)) {
                    sum += input.read();
                }
            }
        }
        return sum;
    }

    private static FileSystem zip(Path jar) throws IOException {
        return FileSystems.newFileSystem(jar, (ClassLoader) null);
    }

    private static long readAll(FileSystem zip) throws IOException {
        try (Stream<Path> paths = Files.walk(zip.getPath("/"))) {
            return paths.filter(Files::isRegularFile).mapToLong(Corner::count).sum();
        }
    }

    private static long findXmlParsers() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += DocumentBuilderFactory.newInstance().getClass().getName().length();
        }
        return sum;
    }

    private static long count(Path file) {
        try {
            return count(Files.newInputStream(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long count(InputStream opened) throws IOException {
        try (InputStream input = opened) {
            byte[] buffer = new byte[4096];
            long bytes = 0;
            for (int count; (count = input.read(buffer)) >= 0; ) {
                bytes += count;
            }
            return bytes;
        }
    }
}
