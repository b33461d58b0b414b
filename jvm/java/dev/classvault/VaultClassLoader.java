package dev.classvault;

import dev.classvault.internal.Library;
import dev.classvault.internal.Mounted;
import dev.classvault.internal.RoutedLoader;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A {@link java.net.URLClassLoader} for vaults, JARs and directories, local or remote, that defines
 * only what passes the trust rules.
 *
 * <pre>{@code
 * try (VaultClassLoader loader =
 *         VaultClassLoader.builder().trust(certificate).key(readerKey).add(uri).build()) {
 *     Class<?> driver = loader.loadClass("org.h2.Driver");
 * }
 * }</pre>
 *
 * <p>{@link ClassNotFoundException} means only absence. A class that fails a check is a {@link
 * SecurityException}, and one that cannot be fetched an {@link java.io.UncheckedIOException}.
 */
public final class VaultClassLoader extends RoutedLoader {
    static {
        registerAsParallelCapable();
    }

    private VaultClassLoader(ClassLoader parent, Mounted mounted) throws MalformedURLException {
        super(parent, mounted, new ClassLoader[0]);
    }

    /**
     * Starts a loader whose parent is the system class loader.
     *
     * @return a builder
     */
    public static Builder builder() {
        return new Builder();
    }

    /** The parts of a {@link VaultClassLoader}. */
    public static final class Builder extends LoaderSettings<Builder> {
        private final List<ClassSource> sources = new ArrayList<>();
        private int locations;

        Builder() {
            super(getSystemClassLoader());
        }

        @Override
        Builder self() {
            return this;
        }

        /**
         * Appends to the class path.
         *
         * @param location the URL of a vault, JAR or directory, or an {@code s3:} or {@code maven:}
         *     one
         * @return this builder
         */
        public Builder add(URI location) {
            locations++;
            return append("locations", location);
        }

        /**
         * Appends to the class path.
         *
         * @param location a vault, JAR or directory
         * @return this builder
         */
        public Builder add(Path location) {
            locations++;
            return append("locations", location);
        }

        /**
         * Appends to the class path.
         *
         * @param source a source, which passes no trust rule
         * @return this builder
         */
        public Builder add(ClassSource source) {
            sources.add(Objects.requireNonNull(source));
            settings.add("source-positions", locations);
            return this;
        }

        /**
         * Adds a local JAR or directory that needs no trust, as with {@code java -cp}. It is
         * searched after everything that {@code add} gives.
         *
         * @param path the JAR or directory
         * @return this builder
         */
        public Builder classPath(Path path) {
            return append("class-path", path);
        }

        /**
         * Opens the locations and makes the loader.
         *
         * @return the loader
         * @throws IOException if a file cannot be read or a server cannot be reached
         * @throws SecurityException if a location is untrusted, damaged, stale or for other readers
         * @throws IllegalArgumentException if a setting or its file is unusable
         */
        public VaultClassLoader build() throws IOException {
            return new VaultClassLoader(parent, Library.openClassPath(settings, sources.toArray()));
        }
    }
}
