package dev.classvault.internal;

import java.io.IOException;
import java.io.UncheckedIOException;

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
     * @return the class path
     * @throws IOException if a location cannot be read
     */
    public static Mounted openClassPath(Settings settings) throws IOException {
        try {
            return mount(settings.toArray(), HostContext.javaVersion());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * Writes a vault.
     *
     * @param settings the packer's settings
     * @return what the publisher should be told
     * @throws IOException if a file cannot be read or written
     */
    public static String[] pack(Json settings) throws IOException {
        try {
            return writeVault(settings.toString());
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static native Mounted mount(String[] settings, int release);

    private static native String[] writeVault(String settings);

    /**
     * Makes a host.
     *
     * @param settings the builder's settings
     * @param context the hosting program
     * @param listeners who hears its events, or null
     * @return its number
     */
    public static native long newHost(
            String[] settings, HostContext context, Object listeners);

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
     * Lists the generations that are out of service but not collected.
     *
     * @param host the host
     * @return their names
     */
    public static native String[] retained(long host);

    /**
     * Closes a host, if it is open.
     *
     * @param host the host
     */
    public static native void close(long host);
}
