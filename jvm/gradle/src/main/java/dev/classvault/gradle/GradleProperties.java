package dev.classvault.gradle;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;

/** The parameters that a property can give, as in {@code -Pclassvault.signKey=signer.key}. */
final class GradleProperties {
    private final Project project;

    GradleProperties(Project project) {
        this.project = project;
    }

    /** Makes each the default, so that the build script has the last word, as a POM has. */
    void offerTo(ClassvaultExtension parameters) {
        parameters.getSignKey().convention(text("signKey"));
        parameters.getSignCommand().convention(text("signCommand"));
        parameters.getAlias().convention(text("alias"));
        parameters.getTimestamp().convention(text("timestamp"));
        parameters.getExpires().convention(text("expires"));
        parameters.getSerial().convention(text("serial").map(Long::valueOf));
        file(parameters.getSignCert(), "signCert");
        file(parameters.getKeystore(), "keystore");
        file(parameters.getKeystorePasswordFile(), "keystorePasswordFile");
        file(parameters.getPackingSecret(), "packingSecret");
        file(parameters.getPassphraseFile(), "passphraseFile");
        file(parameters.getConfig(), "config");
        files(parameters.getHandovers(), "handovers");
        files(parameters.getReaders(), "readers");
        files(parameters.getRevoked(), "revoked");
        flag(parameters.getNoEncrypt(), "noEncrypt");
        flag(parameters.getPublishPlaintext(), "publishPlaintext");
        flag(parameters.getSkip(), "skip");
    }

    private Provider<String> text(String name) {
        return project.getProviders().gradleProperty("classvault." + name);
    }

    private void file(RegularFileProperty parameter, String name) {
        parameter.convention(project.getLayout().getProjectDirectory().file(text(name)));
    }

    /** A convention would not do, since the script's {@code from} adds to that. */
    private void files(ConfigurableFileCollection parameter, String name) {
        Provider<List<String>> given = text(name).map(it -> Arrays.asList(it.split(",")));
        project.afterEvaluate(
                evaluated -> {
                    if (parameter.getFrom().isEmpty()) {
                        parameter.from(given.orElse(Collections.emptyList()));
                    }
                });
    }

    private void flag(Property<Boolean> parameter, String name) {
        parameter.convention(text(name).map(it -> it.isEmpty() || Boolean.parseBoolean(it)));
    }
}
