package probe;

import dev.classvault.Plugin;
import dev.classvault.PluginHost;
import dev.classvault.SourceException;
import dev.classvault.VaultClassLoader;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The two loaders of classvault.jar. */
public final class Library {
    private static Plugin plugin;

    private Library() {}

    /** Prints the reason and the message for each location, of which it can open none. */
    public static void main(String[] locations) {
        for (String location : locations) {
            try {
                VaultClassLoader.builder().add(Paths.get(location)).build();
            } catch (SecurityException e) {
                SourceException cause = (SourceException) e.getCause();
                System.out.println(cause.reason() + " " + e.getMessage());
            } catch (IOException e) {
                System.out.println(((SourceException) e).reason() + " " + e.getMessage());
            }
        }
    }

    /** After the first argument: which loader, a location, a certificate and a reader key. */
    static ClassLoader open(String[] arguments) throws IOException {
        Path location = Paths.get(arguments[2]);
        Path trust = Paths.get(arguments[3]);
        Path key = Paths.get(arguments[4]);
        if (arguments[1].equals("loader")) {
            return VaultClassLoader.builder().trust(trust).key(key).add(location).build();
        }
        if (plugin == null) {
            plugin = PluginHost.builder().trust(trust).key(key).build().load(location);
        } else {
            plugin.reload();
        }
        return plugin.classLoader();
    }
}
