package dev.classvault.internal;

import java.net.URLStreamHandler;
import java.security.CodeSigner;
import java.util.Map;

/**
 * The calls into Rust, which makes every decision. A refusal is a {@link SecurityException} and an
 * outage an {@link java.io.UncheckedIOException}; null stands only for absence.
 */
final class Native {
    private Native() {}

    /** Delegates and searches, in the order that the mount's strategy gives. */
    static native Class<?> loadClass(long mount, SourceLoader loader, String name);

    /** Searches the mount's own roots. */
    static native Class<?> findClass(long mount, SourceLoader loader, String name);

    /** Up to {@code most} resources with this name, in class path order. */
    static native Resource[] findResources(long mount, String name, int most);

    /** The resource that a URL names after its {@code !/}, escaped or not. */
    static native Resource resolve(long mount, int root, String text);

    /** The entry with exactly this path. */
    static native Resource entry(long mount, int root, String path);

    static native Resource[] entries(long mount, int root);

    static native CodeSigner[] signers(long mount, int root, String path);

    static native byte[] read(long mount, int root, String path);

    /** Opens a stream of an entry, or with a null path, of the whole root as a JAR. */
    static native long open(long mount, int root, String path);

    /** A stream's next piece, or null at its end. */
    static native byte[] next(long stream);

    static native void close(long stream);

    /** Frees the mount. Later calls for it find nothing. */
    static native void unmount(long mount);

    /** {@code java.net.URL}'s table of handlers by protocol. */
    static native Map<String, URLStreamHandler> urlHandlers();
}
