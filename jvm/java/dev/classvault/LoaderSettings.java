package dev.classvault;

import dev.classvault.internal.Json;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;

/**
 * What the builders of {@link PluginHost} and {@link VaultClassLoader} have in common. Files are
 * read when the builder's {@code build} is called.
 *
 * @param <B> the builder
 */
public abstract class LoaderSettings<B extends LoaderSettings<B>> {
    final Json settings = new Json();
    ClassLoader parent;

    LoaderSettings(ClassLoader parent) {
        this.parent = parent;
    }

    abstract B self();

    private B set(String key, Object value) {
        settings.object("config").put(key, Objects.requireNonNull(value));
        return self();
    }

    B append(String key, Object value) {
        settings.object("config").add(key, Objects.requireNonNull(value));
        return self();
    }

    private static Json content(byte[] bytes) {
        StringBuilder hex = new StringBuilder();
        for (byte b : bytes) {
            hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
        }
        return new Json().put("hex", hex);
    }

    /**
     * Takes the settings in a file, to which the other methods add.
     *
     * @param file a TOML file, as for {@code classvault run --config}
     * @return this builder
     */
    public B config(Path file) {
        settings.put("config-file", Objects.requireNonNull(file));
        return self();
    }

    /**
     * Trusts more signers. With none, only local JARs and directories and pinned URLs are admitted.
     *
     * @param file a certificate, a keytool truststore or a TOML policy
     * @return this builder
     */
    public B trust(Path file) {
        return append("trust", file);
    }

    /**
     * Trusts more signers, from bytes that the program may carry as a resource.
     *
     * @param content a certificate, a truststore, or a policy with its certificates inline
     * @return this builder
     */
    public B trust(byte[] content) {
        return append("trust", content(content));
    }

    /**
     * Sets the password of PKCS#12 truststores, in place of {@code changeit}.
     *
     * @param file a file that holds it
     * @return this builder
     */
    public B truststorePasswordFile(Path file) {
        return set("truststore-password-file", file);
    }

    /**
     * Adds a key to try on encrypted vaults.
     *
     * @param file a reader key
     * @return this builder
     */
    public B key(Path file) {
        return append("key", file);
    }

    /**
     * Adds a P-256 reader key that stays in a token.
     *
     * @param uri its {@code pkcs11:} URI, with {@code module-path} and {@code pin-source}
     * @return this builder
     */
    public B keyInToken(String uri) {
        return append("key", uri);
    }

    /**
     * Sets a command that prints reader keys. It runs when a trusted vault first needs one.
     *
     * @param command a line for the shell
     * @return this builder
     */
    public B keyCommand(String command) {
        return set("key-command", command);
    }

    /**
     * Adds a licence, which one of the reader keys opens.
     *
     * @param file what {@code classvault license} wrote
     * @return this builder
     */
    public B license(Path file) {
        return append("license", file);
    }

    /**
     * Sets the passphrase to try on encrypted vaults.
     *
     * @param file a file that holds it
     * @return this builder
     */
    public B passphraseFile(Path file) {
        return set("passphrase-file", file);
    }

    /**
     * Admits JARs and directories that nobody vouches for. A bad signature is still refused.
     *
     * @return this builder
     */
    public B allowUnsigned() {
        return set("allow-unsigned", true);
    }

    /**
     * Sets where downloads are kept, in place of the user's cache directory.
     *
     * @param folder the folder
     * @return this builder
     */
    public B cacheDirectory(Path folder) {
        return set("cache-dir", folder);
    }

    /**
     * Sets the size that the cache is kept under.
     *
     * @param mebibytes the size
     * @return this builder
     */
    public B cacheLimit(long mebibytes) {
        return set("cache-limit", mebibytes);
    }

    /**
     * Sets where the releases seen at remote locations are remembered, so that older ones are
     * refused, in place of the user's state directory.
     *
     * @param folder the folder, which should outlive restarts
     * @return this builder
     */
    public B stateDirectory(Path folder) {
        return set("state-dir", folder);
    }

    /**
     * Sets the credentials for servers.
     *
     * @param file lines of {@code ORIGIN bearer TOKEN} or {@code ORIGIN basic USER:PASSWORD}
     * @return this builder
     */
    public B credentialsFile(Path file) {
        return set("credentials-file", file);
    }

    /**
     * Adds CAs for HTTPS to trust, in place of the system's.
     *
     * @param file their certificates, as PEM or DER
     * @return this builder
     */
    public B tlsRoots(Path file) {
        return append("tls-roots", file);
    }

    /**
     * Adds CAs for HTTPS to trust, in place of the system's.
     *
     * @param content their certificates, as PEM or DER
     * @return this builder
     */
    public B tlsRoots(byte[] content) {
        return append("tls-roots", content(content));
    }

    /**
     * Sets the certificate to show to HTTPS servers.
     *
     * @param file a PEM chain, with its key unless {@link #clientKey} gives that
     * @return this builder
     */
    public B clientCert(Path file) {
        return set("client-cert", file);
    }

    /**
     * Sets the key of that certificate.
     *
     * @param file an unencrypted PEM key
     * @return this builder
     */
    public B clientKey(Path file) {
        return set("client-key", file);
    }

    /**
     * Adds a place to ask when a file's own server cannot be reached.
     *
     * @param folder the URL of a folder with copies under the same names
     * @return this builder
     */
    public B mirror(URI folder) {
        return append("mirror", folder);
    }

    /**
     * Adds a Maven repository, for {@code maven:} locations.
     *
     * @param url its URL
     * @return this builder
     */
    public B repository(URI url) {
        return append("repository", url);
    }

    /**
     * Sets when the blocks of a remote vault are downloaded.
     *
     * @param mode when; by default in the background
     * @return this builder
     */
    public B fetch(FetchMode mode) {
        return set("fetch", mode.name().toLowerCase(Locale.ROOT));
    }

    /**
     * Sets how long a server may be silent.
     *
     * @param time by default 15 seconds
     * @return this builder
     */
    public B timeout(Duration time) {
        return set("timeout", time.toMillis() / 1e3);
    }

    /**
     * Sets how long to wait for a server when there is a cached release to use instead.
     *
     * @param time by default 2 seconds
     * @return this builder
     */
    public B fallbackTimeout(Duration time) {
        return set("fallback-timeout", time.toMillis() / 1e3);
    }

    /**
     * Sets how long the reading of a class or resource waits for a server that is away.
     *
     * @param time by default 5 minutes
     * @return this builder
     */
    public B outageTimeout(Duration time) {
        return set("outage-timeout", time.toMillis() / 1e3);
    }

    /**
     * Uses only what the cache has of remote locations.
     *
     * @return this builder
     */
    public B offline() {
        return set("offline", true);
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
        settings.put("delegation", delegation.name());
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
