package dev.classvault.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.gradle.api.Action;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.component.ProjectComponentIdentifier;
import org.gradle.api.artifacts.result.ResolvedComponentResult;
import org.gradle.api.plugins.PluginManager;
import org.gradle.api.provider.Provider;
import org.gradle.api.publish.ivy.tasks.PublishToIvyRepository;
import org.gradle.api.publish.maven.tasks.AbstractPublishToMaven;

/**
 * Refuses to publish anything but vaults and their descriptions. It looks at a publication's files
 * just before they go out, since a build script can add one at any time until then.
 */
final class PlaintextGuard implements Action<Task> {
    private static final Pattern PUBLIC =
            Pattern.compile("(.*\\.vault|pom-default\\.xml|ivy\\.xml|module\\.json)(\\.asc|\\.sig)?");

    private final Provider<Boolean> isSecret;
    private final Provider<Boolean> isSkipped;

    private PlaintextGuard(ClassvaultExtension parameters) {
        isSecret = isSecret(parameters);
        isSkipped = parameters.getSkip().orElse(false);
    }

    /** It holds with {@code skip} too, or a machine with no signing key would publish the code. */
    static void install(Project project, ClassvaultExtension parameters) {
        PlaintextGuard guard = new PlaintextGuard(parameters);
        Action<Task> guarded = task -> task.doFirst(guard);
        project.getTasks().withType(AbstractPublishToMaven.class).configureEach(guarded);
        project.getTasks().withType(PublishToIvyRepository.class).configureEach(guarded);
    }

    /** One for each other project of the build that is in the vault, and publishes unguarded. */
    static List<String> warnings(
            Project project, ClassvaultExtension parameters, Configuration libraries) {
        List<String> warnings = new ArrayList<>();
        if (!isSecret(parameters).get() || !parameters.getIncludeDependencies().get()) {
            return warnings;
        }
        for (ResolvedComponentResult component :
                libraries.getIncoming().getResolutionResult().getAllComponents()) {
            if (component.getId() instanceof ProjectComponentIdentifier) {
                String path = ((ProjectComponentIdentifier) component.getId()).getProjectPath();
                Project other = project.findProject(path);
                if (other != null && publishesUnguarded(other.getPluginManager())) {
                    warnings.add(
                            path
                                    + " is in the vault, but can publish its own JAR in plaintext;"
                                    + " apply this plugin there too, with skip set to true");
                }
            }
        }
        return warnings;
    }

    private static boolean publishesUnguarded(PluginManager plugins) {
        return plugins.hasPlugin("publishing") && !plugins.hasPlugin(ClassvaultPlugin.ID);
    }

    private static Provider<Boolean> isSecret(ClassvaultExtension parameters) {
        Provider<Boolean> isAsked = parameters.getPublishPlaintext().orElse(false);
        return parameters.getNoEncrypt().orElse(false).zip(isAsked, (open, asked) -> !open && !asked);
    }

    @Override
    public void execute(Task publisher) {
        for (File file : publisher.getInputs().getFiles()) {
            if (isSecret.get() && !PUBLIC.matcher(file.getName()).matches()) {
                throw new GradleException(
                        file.getName()
                                + ": would be published in plaintext, though the vault is encrypted;"
                                + " give the publication only artifact(tasks.named(\"vault\")),"
                                + " or set publishPlaintext");
            }
        }
        for (File file : publisher.getInputs().getFiles()) {
            if (isSkipped.get() && file.getName().endsWith(".vault")) {
                throw new GradleException(
                        file.getName() + ": was skipped, and may be out of date; publish without skip");
            }
        }
    }
}
