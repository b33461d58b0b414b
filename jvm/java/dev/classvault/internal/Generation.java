package dev.classvault.internal;

import dev.classvault.Lifecycle;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** One loader of a plugin, and the instances of its providers. Rust decides when it serves. */
public final class Generation {
    static final String START = "start";
    private static final String LIFECYCLE = "dev.classvault.Lifecycle";

    /** The number of its mount. */
    public final long id;

    /** Its loader. */
    public final ClassLoader loader;

    private final Providers providers;
    private final Map<String, Object[]> byService = new ConcurrentHashMap<>();
    private final List<Lifecycle> started = new ArrayList<>();

    /** Rust, and a start that is under way. The last of them to let go stops the generation. */
    private final AtomicInteger holders = new AtomicInteger(1);

    /** Null unless it was written for PF4J. */
    private Pf4jPlugin pf4j;

    Generation(long host, String name, long id, PluginLoader loader, Offers offers) {
        this.id = id;
        this.loader = loader;
        providers = new Providers(host, name, id, loader, offers);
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

    private Object[] makeAll(String service) {
        ClassLoader before = enter();
        try {
            Object[] made = providers.make(service, pf4j);
            byService.put(service, made);
            return made;
        } finally {
            leave(before);
        }
    }

    /** Makes the providers that somebody is likely to ask for, so that one that throws is found. */
    private void prepare(String[] requested, String[] listed) {
        // DriverManager looks for drivers once in the life of a JVM.
        for (String driver : providers.namesOf("java.sql.Driver")) {
            try {
                Class.forName(driver, true, loader);
            } catch (ClassNotFoundException | LinkageError e) {
                // DriverManager too passes over a driver that lacks its own libraries.
            }
        }
        if (pf4j != null) {
            pf4j.loadExtensions();
        }
        for (String service : requested) {
            extensions(service);
        }
        for (String service : listed) {
            Class<?> type = RoutedLoader.classOrNull(loader, service);
            if (type != null && type.getClassLoader() != loader) {
                extensions(service);
            }
        }
    }

    private boolean hasLifecycle() {
        return extensions(LIFECYCLE).length > 0 || pf4j != null && pf4j.hasPluginClass();
    }

    private void startLifecycles() throws Exception {
        if (pf4j != null && pf4j.hasPluginClass()) {
            pf4j.start();
            started.add(pf4j);
        }
        for (Object each : extensions(LIFECYCLE)) {
            ((Lifecycle) each).start(providers.context());
            started.add((Lifecycle) each);
        }
    }

    /** Stops all that has started, last first, and throws the first failure. */
    private Void stopLifecycles() throws Exception {
        List<Throwable> failures = new ArrayList<>();
        ClassLoader before = enter();
        while (!started.isEmpty()) {
            try {
                started.remove(started.size() - 1).stop();
            } catch (Throwable e) {
                failures.add(e);
            }
        }
        try {
            providers.release();
        } catch (Throwable e) {
            failures.add(e);
        }
        leave(before);
        try {
            Pins.undo((PluginLoader) loader);
        } catch (Throwable e) {
            failures.add(e);
        }
        if (failures.isEmpty()) {
            return null;
        }
        Throwable first = failures.get(0);
        for (Throwable other : failures) {
            if (other != first) {
                first.addSuppressed(other);
            }
        }
        throw new InvocationTargetException(first);
    }

    // Rust calls the rest.

    private void adoptPf4j(
            String[] descriptor, String[] extensions, boolean hasOptional, boolean hasServices) {
        // A plugin that was written for both runs as ours where there is no PF4J.
        if (!hasServices || RoutedLoader.classOrNull(loader, Pf4jPlugin.BASE_CLASS) != null) {
            pf4j = new Pf4jPlugin(loader, providers, descriptor, extensions, hasOptional);
        }
    }

    /** A plugin that has no lifecycle costs no thread, unless it is to start on its own. */
    private void start(String[] requested, String[] listed, long millis, boolean isApart)
            throws Throwable {
        ClassLoader before = enter();
        try {
            if (isApart) {
                holders.incrementAndGet();
                TimeLimit.onItsOwnThread(START, millis, new Start(requested, listed));
                return;
            }
            prepare(requested, listed);
            if (hasLifecycle()) {
                TimeLimit.onThisThread(START, millis, new Start(null, null));
            }
        } finally {
            leave(before);
        }
    }

    private void stop(long millis) throws Throwable {
        if (holders.decrementAndGet() > 0) {
            return;
        }
        try {
            if (started.isEmpty() && !providers.hasFactory()) {
                stopLifecycles();
            } else {
                TimeLimit.onItsOwnThread("stop", millis, this::stopLifecycles);
            }
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** No lambda, since the first one in a JVM is slow to make. */
    private final class Start implements Callable<Void> {
        /** Null if the providers are made, and the thread is the caller's. */
        private final String[] requested;

        private final String[] listed;

        Start(String[] requested, String[] listed) {
            this.requested = requested;
            this.listed = listed;
        }

        @Override
        public Void call() throws Exception {
            if (requested == null) {
                startLifecycles();
                return null;
            }
            try {
                prepare(requested, listed);
                startLifecycles();
                return null;
            } finally {
                if (holders.decrementAndGet() == 0) {
                    Thread.interrupted();
                    stopLifecycles();
                }
            }
        }
    }

    /** The classes that the mount's own roots name for a service. The last is 0 without modules. */
    static native String[] providers(long mount, String service, int modularVersion);

    /** A path from which the JVM can load one of the mount's libraries, or null if it has none. */
    static native String nativeLibrary(long mount, ClassLoader loader, String fileName);
}
