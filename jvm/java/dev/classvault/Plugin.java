package dev.classvault;

import dev.classvault.internal.Generation;
import dev.classvault.internal.HostContext;
import dev.classvault.internal.Library;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A plugin of a {@link PluginHost}. It stands for whichever generation is serving, and keeps none
 * alive. Its methods throw {@link PluginException} once it is unloaded.
 */
public final class Plugin {
    /**
     * The host's use of an extension.
     *
     * @param <S> the service
     * @param <R> the result
     * @param <E> what it may throw
     */
    @FunctionalInterface
    public interface Call<S, R, E extends Exception> {
        /**
         * Uses the extension.
         *
         * @param extension the extension, which should not be kept
         * @return the result
         * @throws E as the caller likes
         */
        R with(S extension) throws E;
    }

    private final long host;
    private final String name;

    Plugin(long host, String name) {
        this.host = host;
        this.name = name;
    }

    /**
     * Gives the name, which is the same in all its releases.
     *
     * @return a vault's name, or the one in a JAR's manifest or file name
     */
    public String name() {
        return name;
    }

    /**
     * Gives the version of the serving generation.
     *
     * @return the version in its manifest or of its Maven project, or null
     */
    public String version() {
        return info().version();
    }

    /**
     * Describes the serving generation, in facts that belong together even during a swap.
     *
     * @return the description
     */
    public PluginInfo info() {
        return new PluginInfo(Library.info(host, name));
    }

    /**
     * Tells where the serving generation came from.
     *
     * @return the location, without credentials or a query
     */
    public URI location() {
        return info().location();
    }

    /**
     * Gives the number of the serving release.
     *
     * @return a vault's serial, or null
     */
    public Long serial() {
        return info().serial();
    }

    /**
     * Tells who signed the serving release.
     *
     * @return the subject of the signer's certificate, or null
     */
    public String signer() {
        return info().signer();
    }

    /**
     * Tells when hosts stop loading the serving release.
     *
     * @return a vault's expiry, or null
     */
    public Instant expiry() {
        return info().expiry();
    }

    /**
     * Tells whether it serves. Unlike the other methods, this works once it is unloaded.
     *
     * @return {@code SERVING} while any generation is, and otherwise the state of the newest
     */
    public PluginInfo.State state() {
        return PluginInfo.State.valueOf(HostContext.state(host, name));
    }

    /**
     * Counts its generations.
     *
     * @return 1 after loading, and one more after each swap
     */
    public long generation() {
        return info().generation();
    }

    /**
     * Gives the loader of the serving generation.
     *
     * @return the loader, which cannot be collected while it is kept
     */
    public ClassLoader classLoader() {
        Generation generation = Library.lease(host, name, null);
        Library.release(generation.id);
        return generation.loader;
    }

    /**
     * Gives the serving generation's providers of a service, as {@link PluginHost#extensions} does
     * for all plugins.
     *
     * @param <S> the service
     * @param service its interface
     * @return the providers
     */
    public <S> List<S> extensions(Class<S> service) {
        return PluginHost.cast(Library.extensions(host, name, service.getName()), service);
    }

    /**
     * Calls its first provider of a service, with its loader as the context class loader. The
     * generation is not stopped until the call has ended, even if it is replaced meanwhile.
     *
     * @param <S> the service
     * @param <R> the result
     * @param <E> what the call may throw
     * @param service the interface
     * @param call what to do with the provider
     * @return the call's result
     * @throws E if the call does
     */
    public <S, R, E extends Exception> R call(Class<S> service, Call<S, R, E> call) throws E {
        Generation generation = Library.lease(host, name, service.getName());
        ClassLoader before = generation.enter();
        try {
            return call.with(service.cast(generation.extensions(service.getName())[0]));
        } finally {
            end(generation, before);
        }
    }

    /**
     * Runs a task with the serving generation's loader as the context class loader. The generation
     * is not stopped until the task has ended.
     *
     * @param <R> the result
     * @param task the task
     * @return its result
     * @throws Exception if the task does
     */
    public <R> R call(Callable<R> task) throws Exception {
        Generation generation = Library.lease(host, name, null);
        ClassLoader before = generation.enter();
        try {
            return task.call();
        } finally {
            end(generation, before);
        }
    }

    /**
     * Replaces it with what its location holds now, and rewires the plugins that import from it.
     *
     * @throws PluginException if the update is refused or fails, and so the old one still serves
     */
    public void reload() {
        Library.reload(host, new String[] {name}, null);
    }

    /**
     * Replaces it with the release at another location, which is its location from then on.
     *
     * @param location the {@code file}, {@code http} or {@code https} URL
     * @throws PluginException if the update is refused or fails, and so the old one still serves
     */
    public void reload(URI location) {
        Library.reload(host, new String[] {name}, location.toString());
    }

    /**
     * Replaces it with what a source holds. A source cannot follow a vault or a signed JAR.
     *
     * @param source the source, which passes no trust rule
     * @throws PluginException if the update is refused or fails
     */
    public void reload(ClassSource source) {
        Library.loadSource(host, name, source);
    }

    /**
     * Takes it out of the host. It stops when its calls have ended, and is freed when collected.
     *
     * @throws PluginException if another plugin imports from it
     */
    public void unload() {
        Library.unload(host, name);
    }

    private static void end(Generation generation, ClassLoader before) {
        generation.leave(before);
        Library.release(generation.id);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Plugin
                && ((Plugin) other).host == host
                && ((Plugin) other).name.equals(name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
