package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The names that the JARs of the host's class path would have as modules. */
final class HostModules {
    private final ClassLoader host;
    private Set<String> names;

    HostModules(ClassLoader host) {
        this.host = RoutedLoader.orBoot(host);
    }

    boolean has(String module) throws IOException {
        if (module.equals("dev.classvault")) {
            return true;
        }
        if (names == null) {
            names = list();
        }
        return names.contains(module);
    }

    /** By the rule of {@code ModuleFinder.of}. Null if it has no name and is no JAR. */
    static String automaticName(String declared, String fileName) {
        if (declared != null || !fileName.endsWith(".jar")) {
            return declared;
        }
        return fileName.replaceFirst("(-\\d+(\\..*)?)?\\.jar$", "")
                .replaceAll("[^A-Za-z0-9]+", ".")
                .replaceAll("^\\.|\\.$", "");
    }

    private Set<String> list() throws IOException {
        Set<String> found = new HashSet<>();
        for (URL url : resources("module-info.class")) {
            try (InputStream input = open(url)) {
                found.add(ModuleDescriptor.read(input).name());
            }
        }
        for (URL url : resources(JarFile.MANIFEST_NAME)) {
            String jar = url.getPath().replaceFirst("!?/META-INF/MANIFEST.MF$", "");
            try (InputStream input = open(url)) {
                String declared =
                        new Manifest(input).getMainAttributes().getValue("Automatic-Module-Name");
                found.add(automaticName(declared, jar.substring(jar.lastIndexOf('/') + 1)));
            }
        }
        return found;
    }

    private List<URL> resources(String path) throws IOException {
        return Collections.list(host.getResources(path));
    }

    private static InputStream open(URL url) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
    }
}
