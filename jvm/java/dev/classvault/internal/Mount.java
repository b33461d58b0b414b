package dev.classvault.internal;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One loader's class path, which Rust holds under {@link #id}, and the URLs of what is in it. */
final class Mount {
    // These two are here so that NativeStream needs no static initialiser. Long has one too.
    static final ReferenceQueue<NativeStream> ABANDONED_STREAMS = new ReferenceQueue<>();
    static final Map<Reference<NativeStream>, long[]> OPEN_STREAMS = new ConcurrentHashMap<>();

    private static final int CHECKED_WHEN_FOUND = 1 << 20;

    final long id;
    /** {@code file:} URLs for what is or appears as a file, and {@code cv:} URLs for all others. */
    final URL[] roots;
    /** Which of the {@code file:} URLs lead to no disk. */
    private final boolean[] isInMemory;

    private String fileNameEncoding;

    Mount(long id, String[] rootUrls) throws MalformedURLException {
        this.id = id;
        roots = new URL[rootUrls.length];
        isInMemory = new boolean[rootUrls.length];
        for (int i = 0; i < roots.length; i++) {
            if (rootUrls[i].startsWith("memory:")) {
                roots[i] = new URL("file", "", rootUrls[i].substring("memory:".length()));
                isInMemory[i] = true;
                fileNameEncoding = System.getProperty("sun.jnu.encoding");
                // Its jar: URLs are served straight from the source, which spares making the file.
                Native.defineShared();
                Handlers.serve(roots[i], new Address(id, i, roots[i]));
            } else if (rootUrls[i].startsWith("cv:")) {
                Native.defineShared();
                roots[i] = Handlers.rootUrl(rootUrls[i].substring("cv:/".length()));
            } else {
                roots[i] = new URL(rootUrls[i]);
            }
        }
    }

    URL urlOf(Resource resource) {
        URL root = roots[resource.root];
        try {
            if (root.getPath().endsWith("/") && canBeOpened(resource)) {
                if (isInMemory[resource.root] && resource.size <= CHECKED_WHEN_FOUND) {
                    // Damage or an outage shows now. The JDK would take it for a missing file.
                    Native.read(id, resource.root, resource.path);
                }
                return new URL("file", "", root.getPath() + resource.escaped);
            }
            String file = root + "!/" + resource.escaped;
            boolean isOurs = isInMemory[resource.root] || file.startsWith("cv:");
            return url("jar", "", file, isOurs ? Handlers.JAR : null);
        } catch (MalformedURLException e) {
            throw new IllegalStateException("the JDK has no handler for " + root, e);
        }
    }

    /** A locale such as C has no name for some files, and the JDK would take those for missing. */
    private boolean canBeOpened(Resource resource) {
        String path = roots[resource.root].getPath().concat(resource.escaped);
        return !isInMemory[resource.root]
                || path.indexOf('%') < 0
                || Charset.forName(fileNameEncoding).newEncoder().canEncode(Address.unescape(path));
    }

    /** A URL with its own handler. */
    static URL url(String protocol, String host, String file, URLStreamHandler handler)
            throws MalformedURLException {
        return System.getSecurityManager() == null
                ? new URL(protocol, host, -1, file, handler)
                : Privileged.url(protocol, host, file, handler);
    }
}
