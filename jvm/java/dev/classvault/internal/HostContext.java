package dev.classvault.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;

/** The program that hosts plugins: what Rust needs of it, and what Rust tells about it. */
public final class HostContext {
    private final ClassLoader parent;
    private final Offers offers;

    /**
     * Describes a host.
     *
     * @param parent its plugins' parent loader
     * @param offers what it gives to them
     */
    public HostContext(ClassLoader parent, Offers offers) {
        this.parent = parent;
        this.offers = offers.copy();
    }

    /**
     * Lists the generations that have not been collected.
     *
     * @param host the host's number
     * @return for each, the fields of a {@link dev.classvault.PluginInfo} as a {@code String[]}
     */
    public static native Object[] generations(long host);

    /**
     * Lists the latest refusals.
     *
     * @param host the host's number
     * @return for each, the time, subject, reason and message as a {@code String[]}
     */
    public static native Object[] refusals(long host);

    /**
     * Looks for what holds the generations that have stopped.
     *
     * @param host the host's number
     * @return for each, its label and then the causes as a {@code String[]}
     */
    public static native Object[] retentionCauses(long host);

    /**
     * Tells whether a plugin serves.
     *
     * @param host the host's number
     * @param plugin its name
     * @return the name of a {@link dev.classvault.PluginInfo.State}
     */
    public static native String state(long host, String plugin);

    static native String createDataDirectory(long host, String plugin);

    static native Object createInRust(long host, Class<?> type, Object context);

    static native void releaseInRust(long host, Object context);

    /** Reads a field whatever its access. The owner of a static one is its class. */
    static native Object field(Object owner, String name, String descriptor);

    /** Sets a field of an object to null, whatever its access. */
    static native void clearField(Object owner, String name, String descriptor);

    // Rust calls the rest.

    /** The first peer is this library's loader, and the others are the suppliers'. */
    private Generation newGeneration(
            long host, String name, long id, String[] rootUrls, Object[] suppliers)
            throws MalformedURLException {
        ClassLoader[] peers = new ClassLoader[suppliers.length + 1];
        peers[0] = HostContext.class.getClassLoader();
        for (int i = 0; i < suppliers.length; i++) {
            peers[i + 1] = ((Generation) suppliers[i]).loader;
        }
        PluginLoader loader = new PluginLoader(parent, new Mounted(id, rootUrls), peers);
        return new Generation(host, name, id, loader, offers);
    }

    private static String[] describePins(ClassLoader loader) {
        return Pins.describe(loader);
    }

    private boolean isThreadStartingAPlugin() {
        return TimeLimit.isRunning(Generation.START);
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
