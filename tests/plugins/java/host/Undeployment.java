package host;

import dev.classvault.VaultClassLoader;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;

/** Does what a container does with a web application that bundles the library. */
public final class Undeployment {
    private Undeployment() {}

    /** Deploys twice, and prints what was read and what became of the application's loader. */
    public static void main(String[] trustKeyAndVault) throws Exception {
        for (int i = 0; i < 2; i++) {
            Reference<ClassLoader> loader = deploy(trustKeyAndVault);
            for (int rounds = 0; loader.get() != null && rounds < 100; rounds++) {
                System.gc();
                // The library's own thread ends a moment after its last loader is collected.
                Thread.sleep(50);
            }
            System.out.println(loader.get() == null ? "collected" : "retained");
        }
    }

    private static Reference<ClassLoader> deploy(String[] files) throws Exception {
        URL[] classPath = {locationOf(VaultClassLoader.class), locationOf(Undeployment.class)};
        try (URLClassLoader application = new URLClassLoader(classPath, null)) {
            Class<?> copy = application.loadClass(Undeployment.class.getName());
            copy.getMethod("readAsPath", String[].class).invoke(null, (Object) files);
            return new WeakReference<>(application);
        }
    }

    /** Runs in the application's copy. */
    public static void readAsPath(String[] files) throws Exception {
        VaultClassLoader.Builder builder = VaultClassLoader.builder().parent(null);
        builder.trust(Paths.get(files[0])).key(Paths.get(files[1])).add(Paths.get(files[2]));
        try (VaultClassLoader loader = builder.build()) {
            URI uri = loader.getResource("greeter/text.txt").toURI();
            try (FileSystem zip = FileSystems.newFileSystem(uri, Collections.emptyMap())) {
                System.out.println(Files.readAllLines(zip.provider().getPath(uri)).get(0));
            }
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
