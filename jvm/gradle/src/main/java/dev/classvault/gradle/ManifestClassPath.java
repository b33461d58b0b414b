package dev.classvault.gradle;

import java.io.File;
import java.io.IOException;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The {@code Class-Path} of a JAR, whose items are packed with it, and which Gradle does not know. */
final class ManifestClassPath {
    private ManifestClassPath() {}

    /** Whether it names a file that exists. If in doubt it does, so that the task runs and tells. */
    static boolean leadsToFile(File input) {
        if (!input.isFile() || input.getName().endsWith(".vault")) {
            return false;
        }
        try (JarFile jar = new JarFile(input, false)) {
            Manifest manifest = jar.getManifest();
            String items = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
            for (String item : items == null ? new String[0] : items.trim().split("\\s+")) {
                if (new File(input.getCanonicalFile().toURI().resolve(item)).isFile()) {
                    return true;
                }
            }
            return false;
        } catch (IOException | IllegalArgumentException e) {
            return true;
        }
    }
}
