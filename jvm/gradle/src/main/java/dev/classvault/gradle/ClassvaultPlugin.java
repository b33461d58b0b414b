package dev.classvault.gradle;

import java.util.Collections;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.RegularFile;
import org.gradle.api.plugins.JavaApplication;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.bundling.Jar;
import org.gradle.jvm.toolchain.JavaToolchainService;
import org.gradle.jvm.toolchain.JavaToolchainSpec;

/** Adds the {@code classvault} block, and the task {@code vault}, which {@code assemble} runs. */
public final class ClassvaultPlugin implements Plugin<Project> {
    static final String ID = "dev.classvault";
    private static final String SPRING_BOOT = "org.springframework.boot";

    /** Gradle makes this. */
    public ClassvaultPlugin() {}

    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        ClassvaultExtension parameters =
                project.getExtensions().create("classvault", ClassvaultExtension.class);
        setDefaults(project, parameters);
        new GradleProperties(project).offerTo(parameters);
        PlaintextGuard.install(project, parameters);

        TaskProvider<PackTask> vault =
                project.getTasks()
                        .register("vault", PackTask.class, it -> set(it, project, parameters));
        project.getTasks().named("assemble", assemble -> assemble.dependsOn(vault));
    }

    private static void setDefaults(Project project, ClassvaultExtension parameters) {
        TaskProvider<Jar> jar = project.getTasks().named("jar", Jar.class);
        Provider<String> version = jar.flatMap(Jar::getArchiveVersion).map(it -> "-" + it);
        Provider<String> output =
                jar.flatMap(Jar::getArchiveBaseName)
                        .zip(version.orElse(""), (name, suffix) -> name + suffix + ".vault");
        parameters.getOutput().convention(jar.flatMap(it -> it.getDestinationDirectory().file(output)));
        parameters.getName().convention(project.getName());

        // These are asked for late, so that the order of the plugins does not matter.
        Provider<Boolean> isBoot = project.provider(() -> has(project, SPRING_BOOT));
        parameters.getIncludeDependencies().convention(isBoot.map(it -> !it));
        parameters.getArchive().convention(isBoot.flatMap(it -> archive(project, it)));
        parameters.getMainClass().convention(isBoot.flatMap(it -> it ? null : mainClass(project)));
    }

    private static Provider<RegularFile> archive(Project project, boolean isBoot) {
        String task = isBoot ? has(project, "war") ? "bootWar" : "bootJar" : "jar";
        return project.getTasks().named(task, Jar.class).flatMap(Jar::getArchiveFile);
    }

    private static Provider<String> mainClass(Project project) {
        JavaApplication application = project.getExtensions().findByType(JavaApplication.class);
        return application == null ? null : application.getMainClass();
    }

    private static boolean has(Project project, String plugin) {
        return project.getPluginManager().hasPlugin(plugin);
    }

    private static void set(PackTask task, Project project, ClassvaultExtension parameters) {
        task.setGroup("build");
        task.setDescription("Packs the project into an encrypted, signed vault.");
        task.getParameters().set(parameters);
        task.getOutput().set(parameters.getOutput());
        Provider<Boolean> skip = parameters.getSkip();
        task.onlyIf("classvault.skip is not set", it -> !skip.getOrElse(false));

        Configuration libraries = project.getConfigurations().getByName("runtimeClasspath");
        Provider<Boolean> isIncluded = parameters.getIncludeDependencies();
        task.getLibraries().from(isIncluded.map(it -> it ? libraries : Collections.emptyList()));
        task.getWarnings()
                .set(project.provider(() -> PlaintextGuard.warnings(project, parameters, libraries)));

        JavaToolchainSpec toolchain =
                project.getExtensions().getByType(JavaPluginExtension.class).getToolchain();
        JavaToolchainService jdks = project.getExtensions().getByType(JavaToolchainService.class);
        task.getLauncher().convention(jdks.launcherFor(toolchain));
    }
}
