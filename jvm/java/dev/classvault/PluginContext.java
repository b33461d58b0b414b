package dev.classvault;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** What the host gives to one generation of a plugin. Any thread may use it. */
public interface PluginContext {
    /**
     * Names the plugin.
     *
     * @return its name
     */
    String name();

    /**
     * Gives the generation's loader.
     *
     * @return the loader
     */
    ClassLoader classLoader();

    /**
     * Gives the host's settings for this plugin.
     *
     * @return a map that cannot be changed, and may be empty
     */
    Map<String, String> settings();

    /**
     * Gives a service that the host may offer.
     *
     * @param <T> the service
     * @param type the type under which it is offered
     * @return the service, if there is one
     */
    <T> Optional<T> findService(Class<T> type);

    /**
     * Gives a service that the plugin cannot do without.
     *
     * @param <T> the service
     * @param type the type under which it is offered
     * @return the service
     * @throws IllegalStateException if the host does not offer it
     */
    default <T> T service(Class<T> type) {
        Optional<T> found = findService(type);
        if (!found.isPresent()) {
            throw new IllegalStateException(
                    "the host offers no "
                            + type.getName()
                            + "; add it with service(type, instance)");
        }
        return found.get();
    }

    /**
     * Gives the plugin's own folder, which is made on first need and never deleted. During a swap,
     * the old generation and the new one both have it.
     *
     * @return the folder
     * @throws java.io.UncheckedIOException if it cannot be made
     */
    Path dataDirectory();
}
