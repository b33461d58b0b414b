package dev.classvault.internal;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;

/** One loader's class path, which Rust holds under {@link #id}, and the URLs of what is in it. */
final class Mount {
    /** Up to this size, one copy is cheaper than a stream. */
    private static final int READ_WHOLE = 1 << 20;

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
            return new URL("jar", "", -1, file, file.startsWith("cv:") ? Handlers.JAR : null);
        } catch (MalformedURLException e) {
            throw new IllegalStateException("the JDK has no handler for " + root, e);
        }
    }

    InputStream open(Resource resource) throws IOException {
        return open(id, resource);
    }

    static InputStream open(long id, Resource resource) throws IOException {
        if (resource.size > READ_WHOLE) {
            return new NativeStream(id, resource.root, resource.path);
        }
        try {
            byte[] bytes = Native.read(id, resource.root, resource.path);
            if (bytes == null) {
                throw new FileNotFoundException(resource.path);
            }
            return new ByteArrayInputStream(bytes);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
