package dev.classvault.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A plugin's JARs as a module layer, all in the plugin's loader. Rust makes it, adds each JAR and
 * then defines it, before any class is loaded. A JAR that no module needs stays unnamed.
 *
 * <p>The JDK's resolver cannot see a host that runs on the class path. So a {@code requires} that
 * the host meets is dropped, and the module reads the host's unnamed module in its place.
 */
final class ModuleLayers implements PluginLayer {
    /** The resolver wants a module for the package of each service. These have no classes. */
    private static final String STAND_IN = "classpath.";

    private final PluginLoader loader;
    private final List<ClassLoader> suppliers = new ArrayList<>();
    private final List<ModuleLayer> parents = new ArrayList<>();
    private final Map<String, ModuleDescriptor> explicit = new LinkedHashMap<>();
    private final Map<String, ModuleDescriptor> automatic = new HashMap<>();
    private final Map<String, URL> locations = new HashMap<>();
    private final URL[] roots;
    private ModuleLayer.Controller controller;

    private ModuleLayers(Object generation, Object[] suppliers) {
        loader = (PluginLoader) ((Generation) generation).loader;
        roots = loader.getURLs();
        for (Object each : suppliers) {
            PluginLoader supplier = (PluginLoader) ((Generation) each).loader;
            this.suppliers.add(supplier);
            if (supplier.layer != null) {
                parents.add(((ModuleLayers) supplier.layer).controller.layer());
            }
        }
        parents.add(ModuleLayer.boot());
    }

    private void addExplicit(int root, byte[] moduleInfo, String[] packages) {
        ModuleDescriptor module =
                ModuleDescriptor.read(ByteBuffer.wrap(moduleInfo), () -> legal(packages));
        explicit.putIfAbsent(module.name(), module);
        locations.putIfAbsent(module.name(), roots[root]);
    }

    /** Each of {@code services} is a service's name followed by its providers', between spaces. */
    private void addAutomatic(
            int root, String declaredName, String fileName, String[] packages, String[] services) {
        String name = HostModules.automaticName(declaredName, fileName);
        if (name == null || locations.putIfAbsent(name, roots[root]) != null) {
            return;
        }
        try {
            ModuleDescriptor.Builder module = ModuleDescriptor.newAutomaticModule(name);
            module.packages(legal(packages));
            for (String service : services) {
                List<String> names = List.of(service.split(" "));
                module.provides(names.get(0), names.subList(1, names.size()));
            }
            automatic.put(name, module.build());
        } catch (IllegalArgumentException e) {
            // It cannot be a module, which matters only if one requires it.
        }
    }

    /** Of the directories of a JAR, those whose names a package can have. */
    private static Set<String> legal(String[] directories) {
        Set<String> packages = new HashSet<>();
        for (String name : directories) {
            try {
                ModuleDescriptor.newModule("any").packages(Set.of(name));
                packages.add(name);
            } catch (IllegalArgumentException e) {
                // Such as META-INF, or static.
            }
        }
        return packages;
    }

    /** The first module that was added is the plugin's own. */
    private void define() throws IOException {
        HostModules host = new HostModules(loader.getParent());
        Map<String, ModuleDescriptor> all = new HashMap<>();
        for (ModuleDescriptor module : explicit.values()) {
            all.put(module.name(), fitted(module, host, all));
        }
        List<Configuration> above = new ArrayList<>();
        parents.forEach(parent -> above.add(parent.configuration()));
        ModuleFinder finder = new DescribedModules(all.values(), locations);
        Set<String> own = Set.of(explicit.keySet().iterator().next());
        Configuration resolved =
                Configuration.resolveAndBind(finder, above, ModuleFinder.of(), own);
        ClassLoader empty = new ClassLoader(null) {};
        controller =
                ModuleLayer.defineModules(
                        resolved, parents, name -> locations.containsKey(name) ? loader : empty);
        List<ClassLoader> visible = new ArrayList<>(suppliers);
        for (ClassLoader each = loader; each != null; each = each.getParent()) {
            visible.add(each);
        }
        for (Module module : controller.layer().modules()) {
            controller.addReads(module, ModuleLayers.class.getModule());
            visible.forEach(each -> controller.addReads(module, each.getUnnamedModule()));
        }
        loader.layer = this;
    }

    /**
     * The module as the resolver can take it. What it needs beside that is added to {@code all}.
     */
    private ModuleDescriptor fitted(
            ModuleDescriptor module, HostModules host, Map<String, ModuleDescriptor> all)
            throws IOException {
        ModuleDescriptor.Builder copy =
                ModuleDescriptor.newModule(module.name(), module.modifiers());
        for (ModuleDescriptor.Requires required : module.requires()) {
            String name = required.name();
            if (automatic.containsKey(name)) {
                all.put(name, automatic.get(name));
            }
            if (all.containsKey(name)
                    || explicit.containsKey(name)
                    || parents.stream().anyMatch(it -> it.findModule(name).isPresent())
                    || !host.has(name)) {
                copy.requires(required);
            }
        }
        Set<String> services = new HashSet<>(module.uses());
        module.provides().forEach(it -> services.add(it.service()));
        Set<String> packages = new HashSet<>();
        services.forEach(it -> packages.add(it.substring(0, it.lastIndexOf('.'))));
        for (String name : packages) {
            if (!isInModule(name)) {
                String standIn = STAND_IN + name;
                all.put(standIn, ModuleDescriptor.newModule(standIn).exports(name).build());
                copy.requires(standIn);
            }
        }
        module.exports().forEach(copy::exports);
        module.opens().forEach(copy::opens);
        module.uses().forEach(copy::uses);
        module.provides().forEach(copy::provides);
        module.version().ifPresent(copy::version);
        return copy.packages(module.packages()).build();
    }

    private boolean isInModule(String name) {
        Stream<ModuleDescriptor> own =
                Stream.concat(explicit.values().stream(), automatic.values().stream());
        return own.anyMatch(it -> it.packages().contains(name)) || isInLayers(parents, name);
    }

    private static boolean isInLayers(List<ModuleLayer> layers, String name) {
        for (ModuleLayer layer : layers) {
            for (Module module : layer.modules()) {
                if (!module.getName().startsWith(STAND_IN) && module.getPackages().contains(name)) {
                    return true;
                }
            }
            if (isInLayers(layer.parents(), name)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void open(Class<?> provider) {
        if (provider.getModule().getLayer() == controller.layer()) {
            Module library = ModuleLayers.class.getModule();
            controller.addOpens(provider.getModule(), provider.getPackageName(), library);
        }
    }

    @Override
    public URL findResource(String module, String name) {
        try {
            String root = String.valueOf(locations.get(module));
            for (URL found : Collections.list(loader.findResources(name))) {
                if (found.toString().contains(root)) {
                    return found;
                }
            }
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
