package dev.classvault;

import dev.classvault.internal.HostContext;
import dev.classvault.internal.Library;
import dev.classvault.internal.Offers;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Loads plugins from vaults, JARs or URLs, each in a loader of its own, and replaces them while the
 * program runs. Any thread may use it.
 *
 * <pre>{@code
 * try (PluginHost host = PluginHost.builder().trust(certificate).key(readerKey).build()) {
 *     Plugin plugin = host.load(uri);
 *     List<Greeter> greeters = host.extensions(Greeter.class);
 *     plugin.reload();
 * }
 * }</pre>
 */
public final class PluginHost implements AutoCloseable {
    private final long id;

    private PluginHost(long id) {
        this.id = id;
    }

    /**
     * Starts a host. Its plugins' parent is this thread's context class loader, or if there is
     * none, the loader of this class.
     *
     * @return a builder
     */
    public static Builder builder() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return new Builder(context != null ? context : PluginHost.class.getClassLoader());
    }

    /**
     * Fetches, verifies and starts a plugin.
     *
     * @param location the URL of a vault, JAR or directory, or an {@code s3:} or {@code maven:} one
     * @return the plugin
     * @throws PluginException if it is refused or fails
     */
    public Plugin load(URI location) {
        return load(Collections.singletonList(location)).get(0);
    }

    /**
     * Verifies and starts a local plugin.
     *
     * @param location a vault, JAR or directory
     * @return the plugin
     * @throws PluginException if it is refused or fails
     */
    public Plugin load(Path location) {
        return load(location.toUri());
    }

    /**
     * Copies and starts the plugin that a source holds. It is named as a JAR is.
     *
     * @param source the source, which passes no trust rule
     * @return the plugin
     * @throws PluginException if it is refused or fails
     */
    public Plugin load(ClassSource source) {
        return new Plugin(id, Library.loadSource(id, null, source));
    }

    /**
     * Starts a plugin from its author's build folders, for a test or a debugger. It needs no keys
     * and passes no trust rule. Its classes come from its own loader even if the host's class path
     * has them too, unless their package is shared. {@link Plugin#reload()} reads them again.
     *
     * @param name the plugin's name
     * @param classPath a folder such as {@code target/classes}, and then its resources and
     *     libraries
     * @return the plugin
     * @throws PluginException if it is refused or fails
     */
    public Plugin loadForDevelopment(String name, Path... classPath) {
        Library.loadForDevelopment(id, name, texts(Arrays.asList(classPath)));
        return new Plugin(id, name);
    }

    /**
     * Loads several plugins or none, starting each after those that it imports from.
     *
     * @param locations their URLs, in any order
     * @return the plugins, in the order of their locations
     * @throws PluginException if one is refused or fails
     */
    public List<Plugin> load(Collection<URI> locations) {
        return named(Library.load(id, texts(locations)));
    }

    /**
     * Updates several plugins in one switch or none, for releases that need each other.
     *
     * @param plugins the plugins
     * @throws PluginException if an update is refused or fails
     */
    public void reload(Plugin... plugins) {
        Library.reload(id, texts(Arrays.asList(plugins)), null);
    }

    /**
     * Loads what a location holds, and then swaps whenever it changes, until the host is closed. In
     * a folder, each vault, JAR and PF4J ZIP is a plugin. What is refused later, or in a folder, is
     * told to the listeners, and a start that failed is tried again. A plugin whose file disappears
     * goes on serving. It waits for a folder's plugins to start, but only 20 seconds for one that
     * hangs.
     *
     * @param location the URL of a vault or JAR, or of a local folder
     * @throws PluginException if the folder cannot be listed, or the one plugin cannot be loaded
     */
    public void watch(URI location) {
        Library.watch(id, location.toString());
    }

    /**
     * Watches a file or folder, as {@link #watch(URI)} does.
     *
     * @param location the file or folder
     */
    public void watch(Path location) {
        watch(location.toUri());
    }

    /**
     * Lists the plugins.
     *
     * @return the plugins, in the order in which they were first loaded
     */
    public List<Plugin> plugins() {
        return named(Library.plugins(id));
    }

    /**
     * Gives the providers that the plugins name in {@code META-INF/services}. Each is made once per
     * generation. They go on working after a swap, so ask again to get the new ones.
     *
     * @param <S> the service
     * @param service its interface
     * @return the providers of the generations that were all serving at one instant
     * @throws PluginException if one cannot be made
     */
    public <S> List<S> extensions(Class<S> service) {
        return cast(Library.extensions(id, null, service.getName()), service);
    }

    /**
     * Names the generations that are out of service but not collected. One that is still listed
     * after a full collection is held by something: an extension, a thread or a registry.
     *
     * @return names such as {@code greeter#3}, oldest first
     */
    public List<String> retainedGenerations() {
        List<String> labels = new ArrayList<>();
        for (PluginInfo info : generations()) {
            if (info.state() == PluginInfo.State.STOPPED) {
                labels.add(info.toString());
            }
        }
        return labels;
    }

    /**
     * Looks for what holds each of the {@link #retainedGenerations}. It goes through all threads.
     *
     * @return by generation, the causes that were found; a reference that the program keeps is not
     */
    public Map<String, List<String>> retentionCauses() {
        return retentionCauses(id);
    }

    static Map<String, List<String>> retentionCauses(long host) {
        Map<String, List<String>> causes = new LinkedHashMap<>();
        for (Object row : HostContext.retentionCauses(host)) {
            List<String> texts = Arrays.asList((String[]) row);
            causes.put(texts.get(0), texts.subList(1, texts.size()));
        }
        return causes;
    }

    /**
     * Lists the generations that have not been collected.
     *
     * @return those in every state, oldest first
     */
    public List<PluginInfo> generations() {
        return PluginInfo.all(HostContext.generations(id));
    }

    /**
     * Ends the watching and unloads every plugin, dependents first. It does not wait for one that
     * is starting, which is stopped once its {@code start} returns.
     */
    @Override
    public void close() {
        Library.close(id);
    }

    static <S> List<S> cast(Object[] providers, Class<S> service) {
        List<S> typed = new ArrayList<>(providers.length);
        for (Object provider : providers) {
            typed.add(service.cast(provider));
        }
        return typed;
    }

    private List<Plugin> named(String[] names) {
        List<Plugin> plugins = new ArrayList<>(names.length);
        for (String name : names) {
            plugins.add(new Plugin(id, name));
        }
        return plugins;
    }

    private static String[] texts(Collection<?> items) {
        List<String> texts = new ArrayList<>();
        for (Object item : items) {
            texts.add(item.toString());
        }
        return texts.toArray(new String[0]);
    }

    /** The parts of a {@link PluginHost}. */
    public static final class Builder extends LoaderSettings<Builder> {
        private final List<PluginListener> listeners = new ArrayList<>();
        private final Offers offers = new Offers();

        Builder(ClassLoader parent) {
            super(parent);
        }

        @Override
        Builder self() {
            return this;
        }

        /**
         * Adds a listener.
         *
         * @param listener the listener
         * @return this builder
         */
        public Builder listener(PluginListener listener) {
            listeners.add(Objects.requireNonNull(listener));
            return this;
        }

        /**
         * Sets how often watched locations are looked at. The default is every two seconds.
         *
         * @param interval the time between looks
         * @return this builder
         */
        public Builder pollInterval(Duration interval) {
            settings.put("poll-millis", interval.toMillis());
            return this;
        }

        /**
         * Lets updates through in spite of some link problems, such as an optional library's.
         *
         * @param pattern the name of the class that has the problem or is missing, or the start of
         *     such names followed by {@code *}
         * @return this builder
         */
        public Builder ignoreLinkProblems(String pattern) {
            settings.add("ignore-link-problems", Objects.requireNonNull(pattern));
            return this;
        }

        /**
         * Gives a plugin its {@link PluginContext#settings}, in place of any earlier ones.
         *
         * @param plugin the plugin's name
         * @param values the settings, which are copied
         * @return this builder
         */
        public Builder settings(String plugin, Map<String, String> values) {
            offers.putSettings(plugin, values);
            return this;
        }

        /**
         * Offers every plugin a {@link PluginContext#service}.
         *
         * @param <T> the service
         * @param type the type by which plugins ask for it
         * @param instance the service
         * @return this builder
         */
        public <T> Builder service(Class<T> type, T instance) {
            offers.putService(type.getName(), type.cast(Objects.requireNonNull(instance)));
            return this;
        }

        /**
         * Sets where each plugin gets its {@link PluginContext#dataDirectory}. The default is
         * {@code plugin-data} in the state directory.
         *
         * @param folder the folder above theirs
         * @return this builder
         */
        public Builder dataDirectory(Path folder) {
            settings.object("host").put("data-directory", Objects.requireNonNull(folder));
            return this;
        }

        /**
         * Has the host make the plugins' providers itself.
         *
         * @param factory what makes them
         * @return this builder
         */
        public Builder extensionFactory(ExtensionFactory factory) {
            offers.setFactory(Objects.requireNonNull(factory));
            return this;
        }

        /**
         * Starts each plugin on a daemon thread of its own, which is interrupted and left behind
         * after this long. By default it starts on the caller's, which is interrupted after two
         * minutes.
         *
         * @param limit the time for its constructors and {@code start}
         * @return this builder
         */
        public Builder startTimeout(Duration limit) {
            settings.object("host").put("start-millis", limit.toMillis());
            return this;
        }

        /**
         * Sets how long a plugin's {@code stop} is waited for. The default is 30 seconds.
         *
         * @param limit the time after which it is interrupted and left behind
         * @return this builder
         */
        public Builder stopTimeout(Duration limit) {
            settings.object("host").put("stop-millis", limit.toMillis());
            return this;
        }

        /**
         * Loads each plugin that has a {@code module-info} as a module layer. It needs JDK 9.
         *
         * @return this builder
         */
        public Builder moduleLayers() {
            settings.object("host").put("module-layers", true);
            return this;
        }

        /**
         * Checks the links of a first load too, as those of every update are.
         *
         * @return this builder
         */
        public Builder linkFirstLoads() {
            settings.object("host").put("link-first-loads", true);
            return this;
        }

        /**
         * Sets the version that a PF4J plugin's {@code Plugin-Requires} must admit.
         *
         * @param version the host's version, such as {@code 2.1.0}
         * @return this builder
         */
        public Builder hostVersion(String version) {
            settings.object("host").put("version", Objects.requireNonNull(version));
            return this;
        }

        /**
         * Registers a {@link PluginHostMXBean} until the host is closed.
         *
         * @param name tells it from those of other hosts
         * @return this builder
         */
        public Builder jmx(String name) {
            settings.object("host").put("jmx", Objects.requireNonNull(name));
            return this;
        }

        /**
         * Reads the files of keys and certificates, and makes the host.
         *
         * @return the host
         * @throws PluginException if a setting or its file is unusable
         */
        public PluginHost build() {
            Listeners audience = listeners.isEmpty() ? null : new Listeners(listeners);
            HostContext context = new HostContext(parent, offers);
            return new PluginHost(Library.newHost(settings.toString(), context, audience));
        }
    }
}
