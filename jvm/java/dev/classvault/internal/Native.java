package dev.classvault.internal;

import java.net.URLStreamHandler;
import java.nio.file.spi.FileSystemProvider;
import java.security.CodeSigner;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;

/**
 * The calls into Rust, which makes every decision. A refusal is a {@link SecurityException} and an
 * outage an {@link java.io.UncheckedIOException}; null stands only for absence.
 *
 * <p>A class that is first used after its loader is made has no static initialiser. On a full stack
 * or heap that would fail, and the class would stay unusable.
 */
final class Native {
    private Native() {}

    /** Delegates and searches, in the order that the mount's strategy gives. */
    static native Class<?> loadClass(long mount, SourceLoader loader, String name);

    /** Searches the mount's own roots. */
    static native Class<?> findClass(long mount, SourceLoader loader, String name);

    /** Up to {@code most} resources with this name, in class path order. */
    static native Resource[] findResources(long mount, String name, int most);

    /** The entry with this path, or the directory. If versioned, as the loader would choose it. */
    static native Resource entry(long mount, int root, String path, boolean versioned);

    static native Resource[] entries(long mount, int root);

    static native CodeSigner[] signers(long mount, int root, String path);

    static native byte[] read(long mount, int root, String path);

    /** Opens an entry, or with a null path, the whole root as a JAR. Gives 0 for absence. */
    static native long open(long mount, int root, String path);

    static native long size(long file);

    /** From one to {@code most} of the bytes from this position on, or null at the end. */
    static native byte[] readAt(long file, long position, int most);

    static native void close(long file);

    /** Frees the mount. Later calls for it find nothing. */
    static native void unmount(long mount);

    /** {@code java.net.URL}'s table of handlers by protocol. */
    static native Map<String, URLStreamHandler> urlHandlers();

    /** Defines the package {@code dev.classvault.shared}, unless this JVM has it. */
    static native void defineShared();

    /** Whether this thread has the stack for work that the JDK cannot try a second time. */
    static native boolean hasRoomToSetUp();

    /** Sets what {@code FileSystemProvider.installedProviders} gives. Null makes it look. */
    static native void setProviders(List<FileSystemProvider> providers);

    /** Tells a {@code JarFile} what its final methods would look up in the placeholder. */
    static native void settle(JarFile jar, boolean isMultiRelease);
}
