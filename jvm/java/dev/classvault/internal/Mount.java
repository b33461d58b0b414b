package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One loader's class path, which Rust holds under {@link #id}, and the URLs of what is in it. */
final class Mount {
    // These two are here so that NativeStream needs no static initialiser. Long has one too.
    static final ReferenceQueue<NativeStream> ABANDONED_STREAMS = new ReferenceQueue<>();
    static final Map<Reference<NativeStream>, long[]> OPEN_STREAMS = new ConcurrentHashMap<>();

    final long id;
    /** {@code file:} URLs for plain local files, and {@code cv:} URLs for all others. */
    final URL[] roots;

    Mount(long id, String[] rootUrls) throws MalformedURLException {
        this.id = id;
        roots = new URL[rootUrls.length];
        for (int i = 0; i < roots.length; i++) {
            if (rootUrls[i].startsWith("cv:")) {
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
            if (root.getPath().endsWith("/")) {
                return new URL("file", "", root.getPath() + resource.escaped);
            }
            String file = root + "!/" + resource.escaped;
            return url("jar", "", file, file.startsWith("cv:") ? Handlers.JAR : null);
        } catch (MalformedURLException e) {
            throw new IllegalStateException("the JDK has no handler for " + root, e);
        }
    }

    /** A URL with its own handler. */
    static URL url(String protocol, String host, String file, URLStreamHandler handler)
            throws MalformedURLException {
        return System.getSecurityManager() == null
                ? new URL(protocol, host, -1, file, handler)
                : Privileged.url(protocol, host, file, handler);
    }

    InputStream open(Resource resource) throws IOException {
        return NativeStream.open(id, resource);
    }
}
