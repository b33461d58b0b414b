package dev.classvault;

import dev.classvault.internal.Json;
import dev.classvault.internal.Library;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** Does what {@code classvault pack} does, for build tools. Secrets are named by file. */
public final class Packer {
    private final Json settings = new Json();
    private final Json pack = settings.object("pack");
    private final Json access = settings.object("config");
    private boolean trains;
    private Consumer<String> notices = line -> System.err.println("classvault: " + line);

    /** Starts a vault with no inputs, signer or readers. */
    public Packer() {}

    /**
     * Appends a member. A plugin's own JAR comes first, and then its libraries.
     *
     * @param input a JAR, a directory, a Spring Boot JAR, or a vault to sign anew
     * @return this packer
     */
    public Packer add(Path input) {
        pack.add("input", input);
        return this;
    }

    /**
     * Appends a member that is on a server.
     *
     * @param input the URL of a JAR or a vault
     * @return this packer
     */
    public Packer add(URI input) {
        pack.add("input", input.toString());
        return this;
    }

    /**
     * Takes the trust, keys and network settings that open the inputs from a file.
     *
     * @param file a TOML file, as for {@code classvault pack --config}
     * @return this packer
     */
    public Packer config(Path file) {
        settings.put("config-file", file);
        return this;
    }

    /**
     * Trusts a signer of inputs that are vaults or lie on a server. The key that signs is trusted.
     *
     * @param file a certificate, a keytool truststore or a TOML policy
     * @return this packer
     */
    public Packer trust(Path file) {
        access.add("trust", file);
        return this;
    }

    /**
     * Adds a reader key, which opens inputs that are vaults.
     *
     * @param file the private key
     * @return this packer
     */
    public Packer key(Path file) {
        access.add("key", file);
        return this;
    }

    /**
     * Sets who is told, in place of standard error, of such things as an expired certificate or a
     * {@code Class-Path} item that is left out.
     *
     * @param listener gets one line for each
     * @return this packer
     */
    public Packer onNotice(Consumer<String> listener) {
        notices = listener;
        return this;
    }

    /**
     * Signs with a key file.
     *
     * @param key the signing key, as PEM or DER
     * @param certificate its certificate, followed by its issuers
     * @return this packer
     */
    public Packer signWith(Path key, Path certificate) {
        pack.put("sign-key", key);
        pack.put("sign-cert", certificate);
        return this;
    }

    /**
     * Signs with a key from a keystore.
     *
     * @param keystore a PKCS#12 or JKS keystore
     * @param passwordFile a file that holds its password, or null if it has none
     * @param alias which key signs, or null if it has only one
     * @return this packer
     */
    public Packer signWithKeystore(Path keystore, Path passwordFile, String alias) {
        pack.put("keystore", keystore);
        pack.put("keystore-password-file", passwordFile);
        pack.put("alias", alias);
        return this;
    }

    /**
     * Signs with a key that stays in a PKCS#11 token.
     *
     * @param uri its {@code pkcs11:} URI, with {@code module-path}
     * @param certificate its certificate and issuers, or null for the token's copy
     * @return this packer
     */
    public Packer signWithToken(String uri, Path certificate) {
        pack.put("sign-key", uri);
        pack.put("sign-cert", certificate);
        return this;
    }

    /**
     * Signs through a command, such as the client of a key service.
     *
     * @param command a line for the shell that signs its input as {@code openssl dgst -sign} does
     * @param certificate the key's certificate, followed by its issuers
     * @return this packer
     */
    public Packer signWithCommand(String command, Path certificate) {
        pack.put("sign-command", command);
        pack.put("sign-cert", certificate);
        return this;
    }

    /**
     * Sets the password of an encrypted key file, or a token's PIN.
     *
     * @param file a file that holds it
     * @return this packer
     */
    public Packer keystorePasswordFile(Path file) {
        pack.put("keystore-password-file", file);
        return this;
    }

    /**
     * Sets what keeps unchanged chunks the same. A key in a token or behind a command needs it.
     *
     * @param file a {@code packing.secret} from {@code classvault keygen}
     * @return this packer
     */
    public Packer packingSecret(Path file) {
        pack.put("packing-secret", file);
        return this;
    }

    /**
     * Has the signature timestamped, so that it outlives its certificate.
     *
     * @param authority the URL of an RFC 3161 timestamp authority
     * @return this packer
     */
    public Packer timestamp(URI authority) {
        pack.put("timestamp", authority.toString());
        return this;
    }

    /**
     * Adds hand-overs that lead to the signing key.
     *
     * @param file what {@code classvault handover} wrote
     * @return this packer
     */
    public Packer handover(Path file) {
        pack.add("handover", file);
        return this;
    }

    /**
     * Keeps customers' licences from opening this release.
     *
     * @param publicKey a file or folder with their public keys
     * @return this packer
     */
    public Packer revoke(Path publicKey) {
        pack.add("revoke", publicKey);
        return this;
    }

    /**
     * Encrypts for more readers.
     *
     * @param publicKey a file with the public keys of readers, or a folder of {@code .pub} files
     * @return this packer
     */
    public Packer reader(Path publicKey) {
        pack.add("reader", publicKey);
        return this;
    }

    /**
     * Encrypts with a passphrase, in place of readers' keys.
     *
     * @param file a file that holds it
     * @return this packer
     */
    public Packer passphraseFile(Path file) {
        pack.put("passphrase-file", file);
        return this;
    }

    /**
     * Only signs, so that anybody can read the vault.
     *
     * @return this packer
     */
    public Packer noEncrypt() {
        pack.put("no-encrypt", true);
        return this;
    }

    /**
     * Sets the public name, which must be the same in all releases.
     *
     * @param name the name, or null for the first input's without its version
     * @return this packer
     */
    public Packer name(String name) {
        pack.put("name", name);
        return this;
    }

    /**
     * Sets the class that {@code classvault run} starts.
     *
     * @param name its binary name, or null for the first input's {@code Main-Class}
     * @return this packer
     */
    public Packer mainClass(String name) {
        pack.put("main", name);
        return this;
    }

    /**
     * Runs the application once, and stores its start-up profile and archive.
     *
     * @param arguments the arguments of that run, which must end by itself with exit code 0
     * @return this packer
     */
    public Packer train(String... arguments) {
        trains = true;
        pack.put("train", true);
        for (String argument : arguments) {
            pack.add("train-args", argument);
        }
        return this;
    }

    /**
     * Appends an option for the JVM of the training run.
     *
     * @param option an option such as {@code -Dspring.context.exit=onRefresh}
     * @return this packer
     */
    public Packer trainOption(String option) {
        pack.add("train-option", option);
        return this;
    }

    /**
     * Sets how long the training run may take, in place of five minutes.
     *
     * @param timeout the time
     * @return this packer
     */
    public Packer trainTimeout(Duration timeout) {
        pack.put("train-timeout", timeout.getSeconds());
        return this;
    }

    /**
     * Sets the JDK of the training run. The archive fits only that build.
     *
     * @param folder a JDK or JRE
     * @return this packer
     */
    public Packer javaHome(Path folder) {
        pack.put("java-home", folder);
        return this;
    }

    /**
     * Packs an installation whole. The members that were added are its class path.
     *
     * @param folder the folder whose every file goes in, at its relative path
     * @return this packer
     */
    public Packer tree(Path folder) {
        pack.put("tree", folder);
        return this;
    }

    /**
     * Appends to the module path.
     *
     * @param path a module, or a folder of modules
     * @return this packer
     */
    public Packer modulePath(Path path) {
        pack.add("module-path", path);
        return this;
    }

    /**
     * Sets the module that the launcher starts.
     *
     * @param name {@code NAME} or {@code NAME/CLASS}, as for {@code java --module}
     * @return this packer
     */
    public Packer module(String name) {
        pack.put("module", name);
        return this;
    }

    /**
     * Has classes report no signer to Java, so that generated classes can join their packages.
     * Every check still runs.
     *
     * @return this packer
     */
    public Packer noCodeSigners() {
        pack.put("no-code-signers", true);
        return this;
    }

    /**
     * Adds a Java runtime, so that clients on its platform need no Java of their own.
     *
     * @param folder a JRE or jlink image, at most one for each platform
     * @return this packer
     */
    public Packer runtime(Path folder) {
        pack.add("runtime", folder);
        return this;
    }

    /**
     * Appends an option for the JVM that runs the application.
     *
     * @param option an option such as {@code -Xmx1g}
     * @return this packer
     */
    public Packer jvmOption(String option) {
        pack.add("jvm-option", option);
        return this;
    }

    /**
     * Sets the lowest Java version that runs the application.
     *
     * @param version a feature release, such as 17
     * @return this packer
     */
    public Packer minJavaVersion(int version) {
        pack.put("min-java-version", version);
        return this;
    }

    /**
     * Sets the number of this release. The default is the time in milliseconds.
     *
     * @param serial a number higher than the last release's
     * @return this packer
     */
    public Packer serial(long serial) {
        pack.put("serial", serial);
        return this;
    }

    /**
     * Sets when clients stop accepting the vault.
     *
     * @param instant the time
     * @return this packer
     */
    public Packer expires(Instant instant) {
        pack.put("expires", instant.toString());
        return this;
    }

    /**
     * Sets when clients stop accepting the vault, as {@code classvault pack --expires} does.
     *
     * @param when a date, a time with its offset, or a time from now such as {@code 30d}
     * @return this packer
     */
    public Packer expires(String when) {
        pack.put("expires", when);
        return this;
    }

    /**
     * Puts what the application reads at start first in the vault.
     *
     * @param file a profile from {@code classvault run --record-profile}
     * @return this packer
     */
    public Packer profile(Path file) {
        pack.put("profile", file);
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
        pack.put("output", output);
        for (String notice : Library.pack(settings, trains)) {
            notices.accept(notice);
        }
    }
}
