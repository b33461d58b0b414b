package dev.classvault.internal;

import dev.classvault.ExtensionFactory;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a host gives to its plugins. The Java builder and the Rust one both fill it. */
public final class Offers {
    final Map<String, Map<String, String>> settings = new HashMap<>();
    final Map<String, Object> services = new HashMap<>();
    ExtensionFactory factory;

    /** Starts with nothing. */
    public Offers() {}

    /**
     * Sets a plugin's settings.
     *
     * @param plugin its name
     * @param values the settings, which are copied
     */
    public void putSettings(String plugin, Map<String, String> values) {
        settings.put(plugin, Collections.unmodifiableMap(new LinkedHashMap<>(values)));
    }

    /**
     * Adds a service.
     *
     * @param type the binary name by which plugins ask for it
     * @param instance the service
     */
    public void putService(String type, Object instance) {
        services.put(type, instance);
    }

    /**
     * Sets what makes providers.
     *
     * @param factory the factory
     */
    public void setFactory(ExtensionFactory factory) {
        this.factory = factory;
    }

    /** A builder may be changed after it has built a host. */
    Offers copy() {
        Offers copy = new Offers();
        copy.settings.putAll(settings);
        copy.services.putAll(services);
        copy.factory = factory;
        return copy;
    }
}
