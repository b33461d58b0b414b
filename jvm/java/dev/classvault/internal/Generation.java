package dev.classvault.internal;

import dev.classvault.Lifecycle;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.ServiceConfigurationError;
import java.util.concurrent.ConcurrentHashMap;

/** One loader of a plugin, and the instances of its providers. Rust decides when it serves. */
public final class Generation {
    /** The number of its mount. */
    public final long id;
    /** Its place among its plugin's generations, from 1. */
    public final long number;
    /** The version in its manifest, or null. */
    public final String version;
    /** Its loader. */
    public final ClassLoader loader;

    private final Map<String, Object[]> byService = new ConcurrentHashMap<>();
    private final Map<String, Object> byClass = new HashMap<>();
    private final List<Lifecycle> started = new ArrayList<>();

    Generation(long id, long number, String version, ClassLoader loader) {
        this.id = id;
        this.number = number;
        this.version = version;
        this.loader = loader;
    }

    /**
     * Makes its loader this thread's context class loader.
     *
     * @return the one before, for {@link #leave}
     */
    public ClassLoader enter() {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        return before;
    }

    /**
     * Restores this thread's context class loader.
     *
     * @param before what {@link #enter} gave
     */
    public void leave(ClassLoader before) {
        Thread.currentThread().setContextClassLoader(before);
    }

    /**
     * Gives its providers of a service, which are made on first need.
     *
     * @param service the interface's binary name
     * @return the providers, in an array that must not be changed
     */
    public Object[] extensions(String service) {
        Object[] known = byService.get(service);
        return known != null ? known : makeAll(service);
    }

    private synchronized Object[] makeAll(String service) {
        String[] names = providers(id, service);
        Object[] made = new Object[names.length];
        ClassLoader before = enter();
        try {
            for (int i = 0; i < made.length; i++) {
                made[i] = make(names[i], service);
            }
        } finally {
            leave(before);
        }
        byService.put(service, made);
        return made;
    }

    private Object make(String name, String service) {
        try {
            Class<?> type = loader.loadClass(service);
            if (type.getClassLoader() == loader
                    && RoutedLoader.classOrNull(loader.getParent(), service) != null) {
                throw new ServiceConfigurationError(
                        "the plugin has its own " + service + ", and the host does not share that");
            }
            Class<?> provider = loader.loadClass(name);
            if (!type.isAssignableFrom(provider)) {
                throw new ServiceConfigurationError(name + " does not implement " + service);
            }
            if (!byClass.containsKey(name)) {
                byClass.put(name, provider.getConstructor().newInstance());
            }
            return byClass.get(name);
        } catch (ReflectiveOperationException e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            throw new ServiceConfigurationError(name + " cannot be made: " + cause, cause);
        }
    }

    // Rust calls the rest.

    /** Whether a service is somebody else's, and so one that the plugin offers to others. */
    private boolean isForeign(String service) {
        Class<?> type = RoutedLoader.classOrNull(loader, service);
        return type != null && type.getClassLoader() != loader;
    }

    private void start() throws Exception {
        ClassLoader before = enter();
        try {
            for (Object each : extensions("dev.classvault.Lifecycle")) {
                ((Lifecycle) each).start();
                started.add((Lifecycle) each);
            }
        } finally {
            leave(before);
        }
    }

    /** Stops all that has started, last first, and throws the first failure. */
    private void stop() throws Throwable {
        Throwable failure = null;
        ClassLoader before = enter();
        while (!started.isEmpty()) {
            try {
                started.remove(started.size() - 1).stop();
            } catch (Throwable e) {
                if (failure == null) {
                    failure = e;
                } else if (failure != e) {
                    failure.addSuppressed(e);
                }
            }
        }
        leave(before);
        // The JDK's cache would hold the loader softly, until memory runs short.
        ResourceBundle.clearCache(loader);
        if (failure != null) {
            throw failure;
        }
    }

    /** The classes that the mount's own roots name for a service. */
    private static native String[] providers(long mount, String service);
}
