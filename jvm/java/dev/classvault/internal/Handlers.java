package dev.classvault.internal;

import dev.classvault.shared.Copy;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.FileSystem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * This copy of classvault, as the JVM's URL handlers know it. Those are installed JVM-wide, since
 * frameworks rebuild URLs from text. Call {@link Native#defineShared} before the first use.
 */
final class Handlers extends Copy {
    private static final Handlers THIS_COPY = new Handlers();
    static final String PREFIX = register(THIS_COPY);
    private static final Map<String, URLStreamHandler> TABLE = Native.urlHandlers();

    /** The roots that appear as files, by their URLs' text. */
    private static final Map<String, Address> FILES = new ConcurrentHashMap<>();

    static {
        if (System.getSecurityManager() == null) {
            installHandlers(TABLE);
        } else {
            Privileged.installHandlers(TABLE);
        }
    }

    private Handlers() {}

    /** The URL for {@code MOUNT-ROOT/NAME.jar}. */
    static URL rootUrl(String name) throws MalformedURLException {
        return Mount.url("cv", null, PREFIX.concat(name), CV);
    }

    /** Serves the {@code jar:} URLs of a root that appears as a file. */
    static void serve(URL file, Address address) {
        String text = "file:".concat(file.getPath());
        FILES.put(text, address);
        claim(text, THIS_COPY);
    }

    /** The root that a {@code cv:} URL or a served {@code file:} URL names. */
    static Address addressOf(URL root) throws FileNotFoundException {
        Address served = FILES.get("file:".concat(root.getPath()));
        return served != null ? served : Address.parse(root.getPath());
    }

    /** Whether {@code jar:} URLs that are made from text get our handler. */
    static boolean areInCharge() throws MalformedURLException {
        // This makes the JDK choose a handler, if a factory has cleared its table.
        new URL("jar", "", "");
        URLStreamHandler handler = TABLE.get("jar");
        return handler == null || handler.getClass() == JAR.getClass();
    }

    @Override
    public URLConnection open(URL url) throws IOException {
        if (url.getProtocol().equals("cv")) {
            return FileConnection.open(url);
        }
        // JarURLConnection parses the inner URL, even if someone has since dropped our handlers.
        TABLE.putIfAbsent("cv", CV);
        return EntryConnection.open(url);
    }

    @Override
    public FileSystem fileSystem() {
        return MountFileSystem.instance();
    }
}
