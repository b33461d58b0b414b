package dev.classvault.internal;

import dev.classvault.ClassSource;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The public classes' calls into Rust. A host is known by its number and a plugin by its name. The
 * methods for hosts throw {@link dev.classvault.PluginException}.
 */
public final class Library {
    static {
        NativeLibrary.load();
    }

    private Library() {}

    /**
     * Opens a loader's locations.
     *
     * @param settings the builder's settings
     * @param sources its sources
     * @return the class path
     * @throws IOException if a location cannot be read
     */
    public static Mounted openClassPath(Json settings, Object[] sources) throws IOException {
        try {
            return mount(settings.toString(), sources, HostContext.javaVersion());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * Writes a vault.
     *
     * @param settings the packer's settings
     * @param trains whether they ask for a training run, which needs a copy of the native library
     * @return what the publisher should be told
     * @throws IOException if a file cannot be read or written
     */
    public static String[] pack(Json settings, boolean trains) throws IOException {
        File library = trains ? NativeLibrary.extract() : null;
        try {
            settings.put("native-library", trains ? library.getPath() : null);
            return writeVault(settings.toString());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            if (trains) {
                NativeLibrary.delete(library);
            }
        }
    }

    private static native Mounted mount(String settings, Object[] sources, int javaVersion);

    /** Rust calls this for a source's location, followed by its paths. */
    private static String[] describe(ClassSource source) {
        List<String> texts = new ArrayList<>(source.paths());
        texts.add(0, source.location().toString());
        return texts.toArray(new String[0]);
    }

    private static native String[] writeVault(String settings);

    /**
     * Makes a host.
     *
     * @param settings the builder's settings
     * @param context the hosting program
     * @param listeners who hears its events, or null
     * @return its number
     */
    public static native long newHost(String settings, HostContext context, Object listeners);

    /**
     * Loads all of some plugins, or none.
     *
     * @param host the host
     * @param locations their URLs
     * @return their names
     */
    public static native String[] load(long host, String[] locations);

    /**
     * Updates all of some plugins, or none.
     *
     * @param host the host
     * @param plugins their names
     * @param location the one plugin's new URL, or null
     */
    public static native void reload(long host, String[] plugins, String location);

    /**
     * Loads or updates a plugin from a source.
     *
     * @param host the host
     * @param replaced the name of the plugin to update, or null
     * @param source the source
     * @return the plugin's name
     */
    public static native String loadSource(long host, String replaced, ClassSource source);

    /**
     * Unloads a plugin.
     *
     * @param host the host
     * @param plugin its name
     */
    public static native void unload(long host, String plugin);

    /**
     * Starts watching.
     *
     * @param host the host
     * @param location the URL
     */
    public static native void watch(long host, String location);

    /**
     * Lists a host's plugins.
     *
     * @param host the host
     * @return their names
     */
    public static native String[] plugins(long host);

    /**
     * Gives the providers of a service.
     *
     * @param host the host
     * @param plugin whose providers, or null for all plugins'
     * @param service the interface's name
     * @return the providers
     */
    public static native Object[] extensions(long host, String plugin, String service);

    /**
     * Keeps a plugin's serving generation from stopping until {@link #release}.
     *
     * @param host the host
     * @param plugin its name
     * @param service one for which it must have a provider, or null
     * @return the generation
     */
    public static native Generation lease(long host, String plugin, String service);

    /**
     * Ends one lease.
     *
     * @param generation the generation's {@link Generation#id}
     */
    public static native void release(long generation);

    /**
     * Describes a plugin's serving generation.
     *
     * @param host the host
     * @param plugin its name
     * @return the fields of a {@link dev.classvault.PluginInfo}
     */
    public static native String[] info(long host, String plugin);

    /**
     * Loads a plugin from its author's build folders.
     *
     * @param host the host
     * @param plugin its name
     * @param paths its class path
     */
    public static native void loadForDevelopment(long host, String plugin, String[] paths);

    /**
     * Closes a host, if it is open.
     *
     * @param host the host
     */
    public static native void close(long host);
}
