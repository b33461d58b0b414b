package dev.classvault.internal;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.net.URL;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Modules that are known by their descriptors alone, since their loader reads their content. */
final class DescribedModules implements ModuleFinder {
    private final Map<String, ModuleReference> byName = new HashMap<>();

    DescribedModules(Collection<ModuleDescriptor> modules, Map<String, URL> locations) {
        for (ModuleDescriptor module : modules) {
            URL location = locations.get(module.name());
            URI uri = location == null ? null : URI.create(location.toString());
            byName.put(module.name(), new Reference(module, uri));
        }
    }

    @Override
    public Optional<ModuleReference> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    @Override
    public Set<ModuleReference> findAll() {
        return new HashSet<>(byName.values());
    }

    private static final class Reference extends ModuleReference {
        Reference(ModuleDescriptor module, URI location) {
            super(module, location);
        }

        @Override
        public ModuleReader open() throws IOException {
            throw new IOException(
                    descriptor().name()
                            + ": a plugin's module has no reader; ask its class loader");
        }
    }
}
