package dev.classvault.internal;

import java.net.MalformedURLException;
import java.net.URL;

/** A plugin's loader, which also serves its native libraries and its named modules. */
final class PluginLoader extends RoutedLoader {
    static {
        registerAsParallelCapable();
    }

    /** Null unless the plugin is a module layer. */
    volatile PluginLayer layer;

    private final long mount;

    PluginLoader(ClassLoader parent, Mounted mounted, ClassLoader[] peers)
            throws MalformedURLException {
        super(parent, mounted, peers);
        mount = mounted.id;
    }

    /** Whether its classes have used a class, whichever loader defined that. It loads nothing. */
    boolean hasUsed(String name) {
        return findLoadedClass(name) != null;
    }

    boolean hasDefined(String name) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null && loaded.getClassLoader() == this;
    }

    @Override
    protected String findLibrary(String name) {
        return Generation.nativeLibrary(mount, this, System.mapLibraryName(name));
    }

    /** From JDK 9 this overrides the method behind {@code Class.forName(Module, String)}. */
    protected Class<?> findClass(String module, String name) {
        try {
            return findClass(name);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    /** From JDK 9 this overrides the method behind a named module's resources. */
    protected URL findResource(String module, String name) {
        return module == null ? findResource(name) : layer.findResource(module, name);
    }
}
