package dev.classvault.gradle;

import static org.gradle.api.tasks.PathSensitivity.NONE;
import static org.gradle.api.tasks.PathSensitivity.RELATIVE;

import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputDirectory;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.PathSensitive;

/**
 * The {@code classvault} block. Gradle stores a task's input values as they are, and a fast hash of
 * each input file, so whatever may hold a secret is {@code Internal}, and is left to a
 * digest.
 */
public interface ClassvaultExtension {
    /** The vault to write. */
    @Internal
    RegularFileProperty getOutput();

    /** The public name, which must be the same in all releases. The default is the project's. */
    @Input @Optional
    Property<String> getName();

    /** The signing key's file, or a {@code pkcs11:} URI. */
    @Internal
    Property<String> getSignKey();

    /** A shell command that signs, in place of a key. */
    @Internal
    Property<String> getSignCommand();

    /** The signing key's certificate, followed by its issuers. */
    @InputFile @Optional @PathSensitive(NONE)
    RegularFileProperty getSignCert();

    /** A PKCS#12 or JKS keystore with the signing key and its certificate. */
    @Internal
    RegularFileProperty getKeystore();

    /** A file with the password of the keystore or key file, or the token's PIN. */
    @Internal
    RegularFileProperty getKeystorePasswordFile();

    /** Which of the keystore's keys signs. */
    @Input @Optional
    Property<String> getAlias();

    /** The packing secret, which a key in a token or behind a command needs. */
    @Internal
    RegularFileProperty getPackingSecret();

    /** The URL of an RFC 3161 timestamp authority. */
    @Internal
    Property<String> getTimestamp();

    /** The hand-overs that lead to the signing key. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getHandovers();

    /** The public keys of the readers who may open the vault. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getReaders();

    /** The public keys of customers whose licences do not open this release. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getRevoked();

    /** A file with a passphrase to encrypt with, in place of readers. */
    @Internal
    RegularFileProperty getPassphraseFile();

    /** Sign only, so that anybody can read the vault. */
    @Input @Optional
    Property<Boolean> getNoEncrypt();

    /** Lets publications hold the JAR and other plaintext beside an encrypted vault. */
    @Internal
    Property<Boolean> getPublishPlaintext();

    /** The project's own JAR. The default is that of {@code bootJar}, or else of {@code jar}. */
    @InputFile @Optional @PathSensitive(NONE)
    RegularFileProperty getArchive();

    /** Whether to pack the runtime class path too. It is off with Spring Boot. */
    @Input @Optional
    Property<Boolean> getIncludeDependencies();

    /** More JARs, directories or vaults to pack, after the project's own. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getInputs();

    /** The URLs of JARs or vaults to pack after those. */
    @Internal
    ListProperty<String> getInputUrls();

    /** A TOML file with the trust, keys and network settings that open the inputs. */
    @Internal
    RegularFileProperty getConfig();

    /** The certificates, truststores or policies that name the signers of inputs. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getTrust();

    /** The reader keys that open inputs that are vaults. */
    @Internal
    ConfigurableFileCollection getKeys();

    /** A folder whose every file goes in, at its relative path. */
    @InputDirectory @Optional @PathSensitive(RELATIVE)
    DirectoryProperty getTree();

    /** Modules and folders of modules. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getModulePath();

    /** The module to start, as {@code NAME} or {@code NAME/CLASS}. */
    @Input @Optional
    Property<String> getModule();

    /** The class to start. The default is the application plugin's, or the JAR's. */
    @Input @Optional
    Property<String> getMainClass();

    /** Whether classes report no signer to Java. Every check still runs. */
    @Input @Optional
    Property<Boolean> getNoCodeSigners();

    /** JREs or jlink images to run the application in, one for each platform. */
    @InputFiles @PathSensitive(RELATIVE)
    ConfigurableFileCollection getRuntimes();

    /** Options for the JVM that runs the application. */
    @Internal
    ListProperty<String> getJvmOptions();

    /** The lowest Java version that runs the application, such as 17. */
    @Input @Optional
    Property<Integer> getMinJavaVersion();

    /** What the application reads at start, from {@code classvault run --record-profile}. */
    @InputFile @Optional @PathSensitive(NONE)
    RegularFileProperty getProfile();

    /** Whether to run the application once, and store its start-up profile and archive. */
    @Input @Optional
    Property<Boolean> getTrain();

    /** The training run's arguments. */
    @Internal
    ListProperty<String> getTrainArgs();

    /** The training run's JVM options. */
    @Internal
    ListProperty<String> getTrainOptions();

    /** How many seconds the training run may take. */
    @Internal
    Property<Integer> getTrainTimeout();

    /** The JDK of the training run, if not one of the runtimes or the project's toolchain. */
    @Internal
    DirectoryProperty getJavaHome();

    /** The number of this release. The default is the time in milliseconds. */
    @Input @Optional
    Property<Long> getSerial();

    /** When clients stop accepting the vault, as in 2031-12-31, 2031-12-31T18:00+01:00 or 30d. */
    @Input @Optional
    Property<String> getExpires();

    /** Pack nothing, as on a machine that has no signing key. */
    @Internal
    Property<Boolean> getSkip();
}
