package dev.classvault.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.FileSystemLocation;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.process.ExecOperations;
import org.gradle.process.JavaExecSpec;
import org.gradle.work.DisableCachingByDefault;

/**
 * Writes the vault. That happens in a JVM of its own, so that no key enters Gradle's daemon, a
 * training run starts in the project's folder, and a build can be cancelled.
 */
@DisableCachingByDefault(because = "a vault from the cache would have an earlier release's serial")
public abstract class PackTask extends DefaultTask {
    private static final String MAIN_CLASS = "dev.classvault.internal.BuildParameters";

    /** Gradle makes this. */
    public PackTask() {
        getOutputs().upToDateWhen(task -> ((PackTask) task).readsOnlyItsInputs());
    }

    /** The {@code classvault} block. */
    @Nested
    public abstract Property<ClassvaultExtension> getParameters();

    /** What is packed after the project's own JAR. */
    @InputFiles
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getLibraries();

    /** The JDK that packs, and by default trains. */
    @Nested
    public abstract Property<JavaLauncher> getLauncher();

    /** The vault. */
    @OutputFile
    public abstract RegularFileProperty getOutput();

    /** What the plugin found amiss in the build. */
    @Internal
    protected abstract ListProperty<String> getWarnings();

    @Inject
    protected abstract ExecOperations getProcesses();

    @Inject
    protected abstract ProjectLayout getLayout();

    /** A digest of what matters to the vault, and that Gradle does not compare. */
    @Input
    protected String getFingerprint() throws IOException, ReflectiveOperationException {
        return Fingerprint.of(values(), getLauncher().get().getMetadata());
    }

    /**
     * Gradle sees no change in a server, a token, what a manifest names, or the clock that
     * {@code 30d} counts from.
     */
    private boolean readsOnlyItsInputs() {
        ClassvaultExtension parameters = getParameters().get();
        List<File> jars = new ArrayList<>(getLibraries().plus(parameters.getInputs()).getFiles());
        jars.add(parameters.getArchive().get().getAsFile());
        return parameters.getInputUrls().get().isEmpty()
                && jars.stream().noneMatch(ManifestClassPath::leadsToFile)
                && (parameters.getSignCert().isPresent() || parameters.getKeystore().isPresent())
                && (!parameters.getExpires().isPresent()
                        || parameters.getExpires().get().matches("\\d{4}-.*"));
    }

    @TaskAction
    protected void pack() throws IOException, ReflectiveOperationException {
        getWarnings().get().forEach(getLogger()::warn);
        ByteArrayOutputStream values = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(values)) {
            stream.writeObject(values());
        }
        URL library = Class.forName(MAIN_CLASS).getProtectionDomain().getCodeSource().getLocation();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int exitCode =
                getProcesses()
                        .javaexec(java -> set(java, library, values.toByteArray(), output))
                        .getExitValue();
        String said = new String(output.toByteArray(), UTF_8).trim();
        if (exitCode != 0) {
            throw new GradleException(said.isEmpty() ? "packing ended with code " + exitCode : said);
        }
        if (!said.isEmpty()) {
            getLogger().warn(said);
        }
    }

    private void set(JavaExecSpec java, URL library, byte[] input, ByteArrayOutputStream output) {
        JavaLauncher launcher = getLauncher().get();
        java.setExecutable(launcher.getExecutablePath().getAsFile());
        if (launcher.getMetadata().getLanguageVersion().canCompileOrRun(22)) {
            java.jvmArgs("--enable-native-access=ALL-UNNAMED");
        }
        java.classpath(library).getMainClass().set(MAIN_CLASS);
        java.args("-P").setWorkingDir(getLayout().getProjectDirectory());
        java.setStandardInput(new ByteArrayInputStream(input)).setStandardOutput(output);
        java.setIgnoreExitValue(true);
    }

    /** Each parameter by its name, in the JDK's own types. */
    private Map<String, Object> values() throws ReflectiveOperationException {
        ClassvaultExtension parameters = getParameters().get();
        Map<String, Object> values = new TreeMap<>();
        for (Method getter : ClassvaultExtension.class.getDeclaredMethods()) {
            String name = getter.getName().substring("get".length());
            name = Character.toLowerCase(name.charAt(0)) + name.substring(1);
            values.put(name, plain(getter.invoke(parameters)));
        }
        List<Object> inputs = new ArrayList<>();
        inputs.add(values.get("archive"));
        // A class path may name a folder that nothing was written to.
        inputs.addAll(getLibraries().filter(File::exists).getFiles());
        inputs.addAll(parameters.getInputs().getFiles());
        inputs.addAll(parameters.getInputUrls().get());
        values.put("inputs", inputs);
        values.put("output", plain(getOutput()));
        return values;
    }

    private static Object plain(Object property) {
        if (property instanceof FileCollection) {
            return new ArrayList<>(((FileCollection) property).getFiles());
        }
        Object value = ((Provider<?>) property).getOrNull();
        if (value instanceof FileSystemLocation) {
            return ((FileSystemLocation) value).getAsFile();
        }
        return value instanceof List ? new ArrayList<>((List<?>) value) : value;
    }
}
