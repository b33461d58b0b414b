package dev.classvault;

import dev.classvault.internal.Library;
import dev.classvault.internal.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;

/** Does what {@code classvault pack} does, for build tools. Secrets are named by file. */
public final class Packer {
    private final Settings settings = new Settings();

    /** Starts a vault with no inputs, signer or readers. */
    public Packer() {}

    /**
     * Appends a member. A plugin's own JAR comes first, and then its libraries.
     *
     * @param input a JAR, a directory or a Spring Boot JAR
     * @return this packer
     */
    public Packer add(Path input) {
        settings.add("location", input);
        return this;
    }

    /**
     * Signs with a key file.
     *
     * @param key the signing key, as PKCS#8 PEM
     * @param certificate its certificate, followed by its issuers
     * @return this packer
     */
    public Packer signWith(Path key, Path certificate) {
        settings.add("sign-key", key);
        settings.add("sign-cert", certificate);
        return this;
    }

    /**
     * Signs with a key from a keystore.
     *
     * @param keystore a PKCS#12 keystore
     * @param passwordFile a file that holds its password
     * @param alias which key signs, or null if it has only one
     * @return this packer
     */
    public Packer signWithKeystore(Path keystore, Path passwordFile, String alias) {
        settings.add("keystore", keystore);
        settings.add("keystore-password-file", passwordFile);
        settings.add("alias", alias);
        return this;
    }

    /**
     * Encrypts for one more reader.
     *
     * @param publicKey the reader's public key
     * @return this packer
     */
    public Packer reader(Path publicKey) {
        settings.add("reader", publicKey);
        return this;
    }

    /**
     * Encrypts with a passphrase, in place of readers' keys.
     *
     * @param file a file that holds it
     * @return this packer
     */
    public Packer passphraseFile(Path file) {
        settings.add("passphrase-file", file);
        return this;
    }

    /**
     * Only signs, so that anybody can read the vault.
     *
     * @return this packer
     */
    public Packer noEncrypt() {
        settings.add("no-encrypt", "");
        return this;
    }

    /**
     * Sets the public name, which must be the same in all releases.
     *
     * @param name the name, or null for the first input's without its version
     * @return this packer
     */
    public Packer name(String name) {
        settings.add("name", name);
        return this;
    }

    /**
     * Sets the class that {@code classvault run} starts.
     *
     * @param name its binary name, or null for the first input's {@code Main-Class}
     * @return this packer
     */
    public Packer mainClass(String name) {
        settings.add("main", name);
        return this;
    }

    /**
     * Sets the number of this release. The default is the time in milliseconds.
     *
     * @param serial a number higher than the last release's
     * @return this packer
     */
    public Packer serial(long serial) {
        settings.add("serial", Long.toString(serial));
        return this;
    }

    /**
     * Sets when clients stop accepting the vault.
     *
     * @param instant the time
     * @return this packer
     */
    public Packer expires(Instant instant) {
        settings.add("expires", instant.toString());
        return this;
    }

    /**
     * Puts what the application reads at start at the front of the vault.
     *
     * @param file a profile from {@code classvault run --record-profile}
     * @return this packer
     */
    public Packer profile(Path file) {
        settings.add("profile", file);
        return this;
    }

    /**
     * Writes the vault, whole or not at all. It replaces no file but an earlier vault.
     *
     * @param output the vault
     * @throws IOException if a file cannot be read or written
     * @throws SecurityException if an input is damaged or does not match its signature
     * @throws IllegalArgumentException if a setting or its file is unusable
     */
    public void writeTo(Path output) throws IOException {
        Library.pack(settings, output);
    }
}
