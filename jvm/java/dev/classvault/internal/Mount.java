package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;

/** One loader's class path, which Rust holds under {@link #id}, and the URLs of what is in it. */
final class Mount {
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
        return NativeStream.open(id, resource);
    }
}
