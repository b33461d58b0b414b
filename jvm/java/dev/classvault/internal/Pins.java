package dev.classvault.internal;

import java.beans.Introspector;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.security.ProtectionDomain;
import java.security.Provider;
import java.security.Security;
import java.sql.DriverAction;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;

import javax.management.InstanceNotFoundException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * The places in the JDK that keep a stopped plugin's loader from being collected. A registry is
 * looked at only if the plugin has used it, since looking would load and start it.
 */
final class Pins {
    private static final String INHERITED = "inheritedAccessControlContext";
    private static final String CONTEXT = "Ljava/security/AccessControlContext;";
    private static final String LOCALS = "Ljava/lang/ThreadLocal$ThreadLocalMap;";
    private static final String TABLE = "[Ljava/lang/ThreadLocal$ThreadLocalMap$Entry;";

    private final PluginLoader loader;

    private Pins(PluginLoader loader) {
        this.loader = loader;
    }

    /** Undoes those that are no use to anybody once the plugin has stopped. */
    static void undo(PluginLoader loader) {
        Pins pins = new Pins(loader);
        ResourceBundle.clearCache(loader);
        try {
            // The host may have introspected the plugin's classes too.
            Introspector.flushCaches();
        } catch (NoClassDefFoundError e) {
            // This runtime has no java.desktop, and so no such cache.
        }
        for (Thread thread : threads()) {
            pins.detach(thread);
            pins.clearSoftLocals(thread);
        }
        if (loader.hasUsed("java.sql.Driver") || loader.hasUsed("java.sql.DriverManager")) {
            pins.deregisterDrivers();
        }
    }

    /** Names those that only the plugin can safely undo. */
    static String[] describe(ClassLoader loader) {
        Pins pins = new Pins((PluginLoader) loader);
        List<String> causes = new ArrayList<>();
        for (Thread thread : threads()) {
            pins.describe(thread, causes);
        }
        pins.describeRegistries(causes);
        return causes.toArray(new String[0]);
    }

    /** A pool's thread that was started during a call has inherited both of these. */
    private void detach(Thread thread) {
        if (isOwn(thread.getContextClassLoader())) {
            thread.setContextClassLoader(loader.getParent());
        }
        // Under a security manager, the thread would gain permissions.
        if (System.getSecurityManager() == null && hasInheritedDomain(thread)) {
            HostContext.clearField(thread, INHERITED, CONTEXT);
        }
    }

    /** Libraries such as Jackson keep buffers so. Their code expects the JVM to clear them. */
    private void clearSoftLocals(Thread thread) {
        for (Reference<?> entry : threadLocals(thread)) {
            Object value = valueOf(entry);
            if (value instanceof SoftReference && isOfPlugin(((Reference<?>) value).get())) {
                ((Reference<?>) value).clear();
            }
        }
    }

    /** Until JDK 24, a thread keeps the protection domains of the code that made it. */
    private boolean hasInheritedDomain(Thread thread) {
        Object context = field(thread, INHERITED, CONTEXT);
        Object domains = field(context, "context", "[Ljava/security/ProtectionDomain;");
        return domains != null
                && Arrays.stream((ProtectionDomain[]) domains)
                        .anyMatch(it -> it != null && isOwn(it.getClassLoader()));
    }

    /** {@code deregisterDriver} serves only callers in the driver's own loader. */
    private void deregisterDrivers() {
        String type = "Ljava/util/concurrent/CopyOnWriteArrayList;";
        List<?> registered = (List<?>) field(DriverManager.class, "registeredDrivers", type);
        for (Object entry : registered) {
            if (isOfPlugin(field(entry, "driver", "Ljava/sql/Driver;"))) {
                registered.remove(entry);
                Object action = field(entry, "da", "Ljava/sql/DriverAction;");
                if (action != null) {
                    ((DriverAction) action).deregister();
                }
            }
        }
    }

    private void describe(Thread thread, List<String> causes) {
        String named = "the thread \"" + thread.getName() + "\"";
        if (isOfPlugin(thread)
                || Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> loader.hasDefined(frame.getClassName()))) {
            causes.add(named + " runs its code");
        } else if (isOwn(thread.getContextClassLoader()) || hasInheritedDomain(thread)) {
            causes.add(named + " was started by it, or has it as its context class loader");
        }
        for (Reference<?> entry : threadLocals(thread)) {
            Object value = valueOf(entry);
            Object key = entry.get();
            if (isOfPlugin(value)) {
                causes.add(named + " has a ThreadLocal with a " + value.getClass().getName());
            } else if (isOfPlugin(key) && value != null) {
                causes.add(named + " has a value for the ThreadLocal " + key.getClass().getName());
            }
        }
    }

    /** Each entry refers to its {@code ThreadLocal}. The thread may be changing them meanwhile. */
    private static List<Reference<?>> threadLocals(Thread thread) {
        List<Reference<?>> entries = new ArrayList<>();
        for (String map : new String[] {"threadLocals", "inheritableThreadLocals"}) {
            Object table = field(field(thread, map, LOCALS), "table", TABLE);
            for (Object entry : table == null ? new Object[0] : (Object[]) table) {
                if (entry != null) {
                    entries.add((Reference<?>) entry);
                }
            }
        }
        return entries;
    }

    private static Object valueOf(Reference<?> entry) {
        return field(entry, "value", "Ljava/lang/Object;");
    }

    /** The next generation may rely on what is registered under a name, so these are not undone. */
    private void describeRegistries(List<String> causes) {
        Class<?> shutdown = RoutedLoader.classOrNull(null, "java.lang.ApplicationShutdownHooks");
        Object hooks = field(shutdown, "hooks", "Ljava/util/IdentityHashMap;");
        if (hooks != null) {
            synchronized (shutdown) {
                for (Object each : ((Map<?, ?>) hooks).keySet()) {
                    Thread hook = (Thread) each;
                    if (isOfPlugin(hook) || isOwn(hook.getContextClassLoader())) {
                        causes.add("its shutdown hook \"" + hook.getName() + "\" is registered");
                    }
                }
            }
        }
        if (loader.hasUsed("java.security.Provider")) {
            for (Provider provider : Security.getProviders()) {
                if (isOfPlugin(provider)) {
                    causes.add("its security provider " + provider.getName() + " is installed");
                }
            }
        }
        if (loader.hasUsed("javax.management.MBeanServer")) {
            new Beans().describe(causes);
        }
    }

    private boolean isOfPlugin(Object object) {
        if (object instanceof ClassLoader && isOwn((ClassLoader) object)) {
            return true;
        }
        return object != null
                && isOwn(
                        (object instanceof Class ? (Class<?>) object : object.getClass())
                                .getClassLoader());
    }

    /** Whether it is the plugin's loader, or one below it. */
    private boolean isOwn(ClassLoader other) {
        return other != null && (other == loader || isOwn(other.getParent()));
    }

    /** Null if the owner is, or if this JDK has no such field. */
    private static Object field(Object owner, String name, String descriptor) {
        return owner == null ? null : HostContext.field(owner, name, descriptor);
    }

    private static List<Thread> threads() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        for (int room = root.activeCount() + 16; ; room *= 2) {
            Thread[] all = new Thread[room];
            int count = root.enumerate(all);
            if (count < room) {
                return Arrays.asList(all).subList(0, count);
            }
        }
    }

    /** Apart, so that the rest links in a runtime that has no JMX. */
    private final class Beans {
        void describe(List<String> causes) {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            for (ObjectName name : server.queryNames(null, null)) {
                try {
                    if (isOwn(server.getClassLoaderFor(name))) {
                        causes.add("its MBean " + name + " is registered");
                    }
                } catch (InstanceNotFoundException e) {
                    // It was unregistered meanwhile.
                }
            }
        }
    }
}
