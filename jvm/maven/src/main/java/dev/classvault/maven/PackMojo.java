package dev.classvault.maven;

import dev.classvault.Packer;
import java.io.File;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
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

    /** The vault to write. */
    @Parameter(defaultValue = "${project.build.directory}/${project.build.finalName}.vault")
    private File output;

    /** The public name, which must be the same in all releases. */
    @Parameter(defaultValue = "${project.artifactId}")
    private String name;

    /** The signing key, as PKCS#8 PEM. */
    @Parameter(property = "classvault.signKey")
    private File signKey;

    /** The signing key's certificate, followed by its issuers. */
    @Parameter(property = "classvault.signCert")
    private File signCert;

    /** A PKCS#12 keystore with the signing key, in place of the two above. */
    @Parameter(property = "classvault.keystore")
    private File keystore;

    /** A file with the keystore's password. */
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

    /** Whether to pack the runtime dependencies too. Turn it off for a JAR that has them inside. */
    @Parameter(defaultValue = "true")
    private boolean includeDependencies;

    /** The class that {@code classvault run} starts, if not the JAR's {@code Main-Class}. */
    @Parameter private String mainClass;

    /** The number of this release. The default is the time in milliseconds. */
    @Parameter(property = "classvault.serial")
    private Long serial;

    /** When clients stop accepting the vault, as in {@code 2031-12-31T18:00+01:00}. */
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
        if (skip || project.getPackaging().equals("pom")) {
            getLog().info("Packing no vault");
            return;
        }
        Packer packer = new Packer().name(name).mainClass(mainClass);
        addInputs(packer);
        addKeys(packer);
        if (serial != null) {
            packer.serial(serial);
        }
        if (profile != null) {
            packer.profile(profile.toPath());
        }
        try {
            if (expires != null) {
                packer.expires(OffsetDateTime.parse(expires).toInstant());
            }
            packer.writeTo(output.toPath());
        } catch (DateTimeParseException e) {
            throw new MojoFailureException("expires: write it as in 2031-12-31T18:00+01:00", e);
        } catch (IOException | SecurityException | IllegalArgumentException e) {
            throw new MojoFailureException(e.getMessage(), e);
        }
        helper.attachArtifact(project, "vault", output);
        getLog().info("Packed " + output);
    }

    private void addInputs(Packer packer) throws MojoFailureException {
        File jar = project.getArtifact().getFile();
        if (jar == null) {
            throw new MojoFailureException("the project has no JAR yet; run the package phase");
        }
        packer.add(jar.toPath());
        for (Artifact dependency : project.getArtifacts()) {
            if (includeDependencies && dependency.getArtifactHandler().isAddedToClasspath()) {
                packer.add(dependency.getFile().toPath());
            }
        }
    }

    private void addKeys(Packer packer) {
        if (signKey != null && signCert != null) {
            packer.signWith(signKey.toPath(), signCert.toPath());
        }
        if (keystore != null && keystorePasswordFile != null) {
            packer.signWithKeystore(keystore.toPath(), keystorePasswordFile.toPath(), alias);
        }
        for (File reader : readers) {
            packer.reader(reader.toPath());
        }
        if (passphraseFile != null) {
            packer.passphraseFile(passphraseFile.toPath());
        }
        if (noEncrypt) {
            packer.noEncrypt();
        }
    }
}
