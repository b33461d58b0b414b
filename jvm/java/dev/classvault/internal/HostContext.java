package dev.classvault.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;

/** What Rust needs of the program that hosts plugins. Rust calls all the methods. */
public final class HostContext {
    private final ClassLoader parent;

    /**
     * Describes a host.
     *
     * @param parent its plugins' parent loader
     */
    public HostContext(ClassLoader parent) {
        this.parent = parent;
    }

    /** The first peer is this library's loader, and the others are the suppliers'. */
    private Generation newGeneration(
            long id, String[] rootUrls, long number, String version, Object[] suppliers)
            throws MalformedURLException {
        ClassLoader[] peers = new ClassLoader[suppliers.length + 1];
        peers[0] = HostContext.class.getClassLoader();
        for (int i = 0; i < suppliers.length; i++) {
            peers[i + 1] = ((Generation) suppliers[i]).loader;
        }
        ClassLoader loader = new RoutedLoader(parent, new Mounted(id, rootUrls), peers);
        return new Generation(id, number, version, loader);
    }

    private boolean has(String path) {
        return RoutedLoader.orBoot(parent).getResource(path) != null;
    }

    private byte[] read(String path) throws IOException {
        try (InputStream input = RoutedLoader.orBoot(parent).getResourceAsStream(path)) {
            if (input == null) {
                return null;
            }
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            byte[] piece = new byte[8192];
            for (int count; (count = input.read(piece)) >= 0; ) {
                all.write(piece, 0, count);
            }
            return all.toByteArray();
        }
    }

    private String javaHome() {
        return System.getProperty("java.home");
    }

    /** The JVM's Java version, such as 17. */
    static int javaVersion() {
        String version = System.getProperty("java.specification.version");
        return Integer.parseInt(version.substring(version.indexOf('.') + 1));
    }
}
