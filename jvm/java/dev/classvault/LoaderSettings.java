package dev.classvault;

import dev.classvault.internal.Settings;
import java.nio.file.Path;
import java.util.Objects;

/**
 * What the builders of {@link PluginHost} and {@link VaultClassLoader} have in common. Files are
 * read when the builder's {@code build} is called.
 *
 * @param <B> the builder
 */
public abstract class LoaderSettings<B extends LoaderSettings<B>> {
    final Settings settings = new Settings();
    ClassLoader parent;

    LoaderSettings(ClassLoader parent) {
        this.parent = parent;
    }

    abstract B self();

    /**
     * Trusts more signers. With none, only local JARs and directories and pinned URLs are admitted.
     *
     * @param file a certificate, a keytool truststore or a TOML policy
     * @return this builder
     */
    public B trust(Path file) {
        settings.add("trust", file);
        return self();
    }

    /**
     * Adds a key to try on encrypted vaults.
     *
     * @param file a reader key
     * @return this builder
     */
    public B key(Path file) {
        settings.add("key", file);
        return self();
    }

    /**
     * Sets the passphrase to try on encrypted vaults.
     *
     * @param file a file that holds it
     * @return this builder
     */
    public B passphraseFile(Path file) {
        settings.add("passphrase-file", file);
        return self();
    }

    /**
     * Admits JARs and directories that nobody vouches for. A bad signature is still refused.
     *
     * @return this builder
     */
    public B allowUnsigned() {
        settings.add("allow-unsigned", "");
        return self();
    }

    /**
     * Sets where downloads are kept, in place of the user's cache directory.
     *
     * @param folder the folder
     * @return this builder
     */
    public B cacheDirectory(Path folder) {
        settings.add("cache-dir", folder);
        return self();
    }

    /**
     * Sets where the releases seen at remote locations are remembered, so that older ones are
     * refused, in place of the user's state directory.
     *
     * @param folder the folder, which should outlive restarts
     * @return this builder
     */
    public B stateDirectory(Path folder) {
        settings.add("state-dir", folder);
        return self();
    }

    /**
     * Sets the logins for web servers.
     *
     * @param file lines of {@code ORIGIN bearer TOKEN} or {@code ORIGIN basic USER:PASSWORD}
     * @return this builder
     */
    public B credentialsFile(Path file) {
        settings.add("credentials-file", file);
        return self();
    }

    /**
     * Adds authorities for HTTPS to trust, in place of the system's.
     *
     * @param file their certificates, as PEM or DER
     * @return this builder
     */
    public B tlsRoots(Path file) {
        settings.add("tls-roots", file);
        return self();
    }

    /**
     * Uses only what the cache has of remote locations.
     *
     * @return this builder
     */
    public B offline() {
        settings.add("offline", "");
        return self();
    }

    /**
     * Sets the parent loader.
     *
     * @param loader the parent, or null for the bootstrap loader
     * @return this builder
     */
    public B parent(ClassLoader loader) {
        parent = loader;
        return self();
    }

    /**
     * Sets the order of delegation. The default is {@link Delegation#PARENT_FIRST}.
     *
     * @param delegation the order
     * @return this builder
     */
    public B delegation(Delegation delegation) {
        settings.add("delegation", delegation.name());
        return self();
    }

    /**
     * Makes packages come from the parent whatever the delegation, as an API must.
     *
     * @param packages their names; {@code a.b.*} stands for {@code a.b} and all packages below it
     * @return this builder
     */
    public B share(String... packages) {
        for (String name : packages) {
            settings.add("share", Objects.requireNonNull(name));
        }
        return self();
    }
}
