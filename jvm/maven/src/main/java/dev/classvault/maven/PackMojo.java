package dev.classvault.maven;

import dev.classvault.internal.BuildParameters;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.MavenProjectHelper;

/** Packs the project's JAR and its runtime dependencies into a vault, and attaches that. */
@Mojo(
        name = "pack",
        defaultPhase = LifecyclePhase.PACKAGE,
        requiresDependencyResolution = ResolutionScope.RUNTIME,
        threadSafe = true)
public final class PackMojo extends AbstractMojo {
    private final MavenProjectHelper helper;

    @Parameter(defaultValue = "${project}", readonly = true, required = true)
    private MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true, required = true)
    private MavenSession session;

    /** The vault to write. */
    @Parameter(defaultValue = "${project.build.directory}/${project.build.finalName}.vault")
    private File output;

    /** The public name, which must be the same in all releases. */
    @Parameter(defaultValue = "${project.artifactId}")
    private String name;

    /** The signing key's file, or a {@code pkcs11:} URI. */
    @Parameter(property = "classvault.signKey")
    private String signKey;

    /** A shell command that signs, in place of a key. */
    @Parameter(property = "classvault.signCommand")
    private String signCommand;

    /** The packing secret, which a key in a token or behind a command needs. */
    @Parameter(property = "classvault.packingSecret")
    private File packingSecret;

    /** The URL of an RFC 3161 timestamp authority. */
    @Parameter(property = "classvault.timestamp")
    private String timestamp;

    /** The hand-overs that lead to the signing key. */
    @Parameter(property = "classvault.handovers")
    private List<File> handovers = Collections.emptyList();

    /** The public keys of customers whose licences do not open this release. */
    @Parameter(property = "classvault.revoked")
    private List<File> revoked = Collections.emptyList();

    /** The signing key's certificate, followed by its issuers. */
    @Parameter(property = "classvault.signCert")
    private File signCert;

    /** A PKCS#12 or JKS keystore with the signing key and its certificate. */
    @Parameter(property = "classvault.keystore")
    private File keystore;

    /** A file with the password of the keystore or key file, or the token's PIN. */
    @Parameter(property = "classvault.keystorePasswordFile")
    private File keystorePasswordFile;

    /** Which of the keystore's keys signs. */
    @Parameter(property = "classvault.alias")
    private String alias;

    /** The public keys of the readers who may open the vault. */
    @Parameter(property = "classvault.readers")
    private List<File> readers = Collections.emptyList();

    /** A file with a passphrase to encrypt with, in place of readers. */
    @Parameter(property = "classvault.passphraseFile")
    private File passphraseFile;

    /** Sign only, so that anybody can read the vault. */
    @Parameter(property = "classvault.noEncrypt")
    private boolean noEncrypt;

    /** Lets install and deploy publish the JAR and other plaintext beside an encrypted vault. */
    @Parameter(property = "classvault.publishPlaintext")
    private boolean publishPlaintext;

    /** The paths or URLs of more JARs, directories or vaults to pack, after the project's own. */
    @Parameter private List<String> inputs = Collections.emptyList();

    /** A TOML file with the trust, keys and network settings that open the inputs. */
    @Parameter(property = "classvault.config")
    private File config;

    /** The certificates, truststores or policies that name the signers of inputs that are vaults. */
    @Parameter private List<File> trust = Collections.emptyList();

    /** The reader keys that open inputs that are vaults. */
    @Parameter private List<File> keys = Collections.emptyList();

    /** Whether to pack the runtime dependencies too. Turn it off for a JAR that has them inside. */
    @Parameter(defaultValue = "true")
    private boolean includeDependencies;

    /** The class that {@code classvault run} starts, if not the JAR's {@code Main-Class}. */
    @Parameter private String mainClass;

    /** Whether to run the application once, and store its start-up profile and archive. */
    @Parameter private boolean train;

    /** The training run's arguments. */
    @Parameter private List<String> trainArgs = Collections.emptyList();

    /** The training run's JVM options. */
    @Parameter private List<String> trainOptions = Collections.emptyList();

    /** How many seconds the training run may take. */
    @Parameter private Long trainTimeout;

    /** The JDK of the training run, if not one of the runtimes or Maven's own. */
    @Parameter private File javaHome;

    /** A folder whose every file goes in, at its relative path. */
    @Parameter private File tree;

    /** Modules and folders of modules. */
    @Parameter private List<File> modulePath = Collections.emptyList();

    /** The module to start, as {@code NAME} or {@code NAME/CLASS}. */
    @Parameter private String module;

    /** Whether classes report no signer to Java. Every check still runs. */
    @Parameter private boolean noCodeSigners;

    /** JREs or jlink images to run the application in, one for each platform. */
    @Parameter private List<File> runtimes = Collections.emptyList();

    /** Options for the JVM that runs the application. */
    @Parameter private List<String> jvmOptions = Collections.emptyList();

    /** The lowest Java version that runs the application, such as 17. */
    @Parameter private Integer minJavaVersion;

    /** The number of this release. The default is the time in milliseconds. */
    @Parameter(property = "classvault.serial")
    private Long serial;

    /** When clients stop accepting the vault, as in 2031-12-31, 2031-12-31T18:00+01:00 or 30d. */
    @Parameter(property = "classvault.expires")
    private String expires;

    /** What the application reads at start, from {@code classvault run --record-profile}. */
    @Parameter private File profile;

    /** Do nothing, as on a machine that has no signing key. */
    @Parameter(property = "classvault.skip")
    private boolean skip;

    /**
     * Maven makes this.
     *
     * @param helper what attaches the vault to the project
     */
    @Inject
    public PackMojo(MavenProjectHelper helper) {
        this.helper = helper;
    }

    @Override
    public void execute() throws MojoFailureException {
        boolean hasCode = !project.getPackaging().equals("pom");
        // Also when it is skipped, or a machine with no signing key would publish the code.
        if (hasCode && isSecret()) {
            PlaintextGuard.install(session.getRequest(), project, getLog());
        }
        if (skip || !hasCode) {
            getLog().info("Packing no vault");
            return;
        }
        try {
            new BuildParameters(parameters(), project.getBasedir(), "-D").pack(getLog()::warn);
        } catch (IOException e) {
            throw new MojoFailureException(e.getMessage(), e);
        }
        helper.attachArtifact(project, "vault", output);
        getLog().info("Packed " + output);
    }

    private boolean isSecret() {
        return !noEncrypt && !publishPlaintext;
    }

    private Map<String, Object> parameters() throws MojoFailureException {
        Map<String, Object> values = new HashMap<>();
        for (Field field : PackMojo.class.getDeclaredFields()) {
            try {
                values.put(field.getName(), field.get(this));
            } catch (IllegalAccessException e) {
                throw new AssertionError("a class can read its own fields", e);
            }
        }
        values.put("inputs", allInputs());
        return values;
    }

    private List<Object> allInputs() throws MojoFailureException {
        File jar = project.getArtifact().getFile();
        if (jar == null) {
            throw new MojoFailureException("the project has no JAR yet; run the package phase");
        }
        List<Object> all = new ArrayList<>(Collections.singleton(jar));
        for (Artifact dependency : project.getArtifacts()) {
            if (includeDependencies && dependency.getArtifactHandler().isAddedToClasspath()) {
                all.add(dependency.getFile());
                warnIfPublishedInPlain(dependency);
            }
        }
        all.addAll(inputs);
        return all;
    }

    /** Another module of the build is installed and deployed before this goal runs. */
    private void warnIfPublishedInPlain(Artifact dependency) {
        for (MavenProject module : session.getProjects()) {
            if (isSecret()
                    && module.getGroupId().equals(dependency.getGroupId())
                    && module.getArtifactId().equals(dependency.getArtifactId())
                    && module.getPlugin("dev.classvault:classvault-maven-plugin") == null) {
                getLog().warn(
                        module.getArtifactId()
                                + " is in the vault, but publishes its own JAR in plaintext;"
                                + " run this goal there too, with skip set to true");
            }
        }
    }
}
