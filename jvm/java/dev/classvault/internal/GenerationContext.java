package dev.classvault.internal;

import dev.classvault.PluginContext;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;

/** One generation's view of what the host offers. */
final class GenerationContext implements PluginContext {
    private final long host;
    private final String name;
    private final ClassLoader loader;
    private final Offers offers;
    private volatile Path dataDirectory;

    GenerationContext(long host, String name, ClassLoader loader, Offers offers) {
        this.host = host;
        this.name = name;
        this.loader = loader;
        this.offers = offers;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public ClassLoader classLoader() {
        return loader;
    }

    @Override
    public Map<String, String> settings() {
        return offers.settings.getOrDefault(name, Collections.emptyMap());
    }

    @Override
    public <T> Optional<T> findService(Class<T> type) {
        Object service = offers.services.get(type.getName());
        if (service != null && !type.isInstance(service)) {
            throw new IllegalStateException(
                    "the plugin has its own "
                            + type.getName()
                            + "; have the host share that package");
        }
        return Optional.ofNullable(type.cast(service));
    }

    @Override
    public Path dataDirectory() {
        if (dataDirectory == null) {
            dataDirectory = Paths.get(HostContext.createDataDirectory(host, name));
        }
        return dataDirectory;
    }
}
