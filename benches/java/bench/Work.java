package bench;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Takes {@code TASK NAMES [CLASS_PATH]}, does the task for each name in the file, and prints a sum.
 * With a class path it uses a URLClassLoader on that, and otherwise its own loader.
 */
public final class Work {
    private Work() {}

    public static void main(String[] args) throws Exception {
        run(args.length > 2 ? urlLoader(args[2]) : Work.class.getClassLoader(), args);
    }

    /** Does the task with this loader. */
    public static void run(ClassLoader loader, String[] args) throws Exception {
        List<String> names = Files.readAllLines(Paths.get(args[1]));
        if (args[0].equals("load")) {
            System.out.println(load(loader, names));
        } else if (args[0].equals("load2")) {
            System.out.println(loadOnTwoThreads(loader, names));
        } else if (args[0].equals("idle")) {
            load(loader, names);
            Thread.sleep(3000);
            System.out.println("idle");
            System.in.read();
        } else {
            System.out.println(read(loader, names));
        }
    }

    static ClassLoader urlLoader(String paths) throws IOException {
        String[] parts = paths.startsWith("http:") ? new String[] {paths} : paths.split(":");
        URL[] urls = new URL[parts.length];
        for (int i = 0; i < parts.length; i++) {
            urls[i] = parts[i].startsWith("http:") ? new URL(parts[i]) : Paths.get(parts[i]).toUri().toURL();
        }
        return new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
    }

    private static long load(ClassLoader loader, List<String> names) {
        long loaded = 0;
        for (String name : names) {
            try {
                loader.loadClass(name);
                loaded++;
            } catch (ClassNotFoundException | NoClassDefFoundError absent) {
                // Not counted: the name is one of the absent ones, or needs an optional library.
            }
        }
        return loaded;
    }

    private static long loadOnTwoThreads(ClassLoader loader, List<String> names)
            throws InterruptedException {
        AtomicLong loaded = new AtomicLong();
        int half = names.size() / 2;
        Thread other = new Thread() {
            @Override
            public void run() {
                loaded.addAndGet(load(loader, names.subList(half, names.size())));
            }
        };
        other.start();
        loaded.addAndGet(load(loader, names.subList(0, half)));
        other.join();
        return loaded.get();
    }

    private static long read(ClassLoader loader, List<String> names) throws IOException {
        byte[] buffer = new byte[16384];
        long bytes = 0;
        for (String name : names) {
            try (InputStream input = loader.getResourceAsStream(name)) {
                for (int count; input != null && (count = input.read(buffer)) >= 0; ) {
                    bytes += count;
                }
            }
        }
        return bytes;
    }
}
