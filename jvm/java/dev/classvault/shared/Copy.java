package dev.classvault.shared;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.FileSystem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One of the copies of classvault in a JVM, such as the launcher's and a web application's.
 *
 * <p>This package is defined once, in the boot loader, where the JDK finds its URL handlers whoever
 * brought them. Copies of different versions share it, so its signatures must never change.
 */
public abstract class Copy {
    /** The handler of {@code cv:} URLs. */
    public static final URLStreamHandler CV = new dev.classvault.shared.cv.Handler();
    /** The handler of {@code jar:} URLs. */
    public static final URLStreamHandler JAR = new dev.classvault.shared.jar.Handler();

    private static final String PACKAGE = "dev.classvault.shared";
    private static final String PROPERTY = "java.protocol.handler.pkgs";
    private static final Map<String, Reference<Copy>> ALL = new ConcurrentHashMap<>();
    private static final Map<String, Copy> BY_FILE = new ConcurrentHashMap<>();

    /** Makes a copy that is not yet registered. */
    protected Copy() {}

    /**
     * Registers a copy, for as long as something else keeps it alive.
     *
     * @param copy the copy
     * @return how the paths of its URLs must start: a slash, its number and a dash
     */
    public static synchronized String register(Copy copy) {
        String prefix = "/".concat(Integer.toString(ALL.size() + 1)).concat("-");
        ALL.put(prefix, new WeakReference<>(copy));
        return prefix;
    }

    /**
     * Finds the copy that made a URL.
     *
     * @param path the path of a {@code cv:} URL
     * @return the copy
     * @throws FileNotFoundException if there is none
     */
    public static Copy of(String path) throws FileNotFoundException {
        Reference<Copy> known = ALL.get(path.substring(0, path.indexOf('-') + 1));
        Copy copy = known == null ? null : known.get();
        if (copy == null) {
            throw new FileNotFoundException("cv:" + path + " is not one of classvault's JARs");
        }
        return copy;
    }

    /**
     * Has a copy open the {@code jar:} URLs of a JAR that appears as a file. Only the launcher's
     * copy does this, which is the first, and so has defined this class.
     *
     * @param jar the text of the JAR's {@code file:} URL
     * @param copy the copy
     */
    protected static void claim(String jar, Copy copy) {
        BY_FILE.put(jar, copy);
    }

    /**
     * Finds the copy that has claimed a JAR.
     *
     * @param file what follows {@code jar:} in a URL
     * @return the copy, or null
     */
    public static Copy ofFile(String file) {
        int end = file.indexOf("!/");
        return end < 0 ? null : BY_FILE.get(file.substring(0, end));
    }

    /**
     * Puts the handlers in charge. The table serves at once, and the property after a new factory
     * has cleared the table. The factory slot stays free, because Tomcat needs it.
     *
     * @param table {@code java.net.URL}'s handlers by protocol
     */
    public static synchronized void installHandlers(Map<String, URLStreamHandler> table) {
        table.put("cv", CV);
        table.put("jar", JAR);
        String others = System.getProperty(PROPERTY, "");
        if (!others.startsWith(PACKAGE)) {
            System.setProperty(PROPERTY, others.isEmpty() ? PACKAGE : PACKAGE + "|" + others);
        }
    }

    /**
     * Opens one of this copy's URLs.
     *
     * @param url a {@code cv:} or {@code jar:cv:} URL
     * @return the connection
     * @throws IOException if the URL cannot name anything
     */
    public abstract URLConnection open(URL url) throws IOException;

    /**
     * Gives the file system in which the paths of this copy's URLs lie.
     *
     * @return the file system
     */
    public abstract FileSystem fileSystem();
}
