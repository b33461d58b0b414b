package dev.classvault.internal;

import dev.classvault.PluginContext;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;

/** Makes a generation's providers, each class once. */
final class Providers {
    private final long host;
    private final String plugin;
    private final long mount;
    private final PluginLoader loader;
    private final Offers offers;
    private final Map<String, Object> byClass = new HashMap<>();
    private volatile PluginContext context;

    Providers(long host, String plugin, long mount, PluginLoader loader, Offers offers) {
        this.host = host;
        this.plugin = plugin;
        this.mount = mount;
        this.loader = loader;
        this.offers = offers;
    }

    String[] namesOf(String service) {
        return Generation.providers(
                mount, service, loader.layer == null ? 0 : HostContext.javaVersion());
    }

    synchronized Object[] make(String service, Pf4jPlugin pf4j) {
        List<String> names = new ArrayList<>();
        Collections.addAll(names, namesOf(service));
        if (pf4j != null) {
            pf4j.addExtensions(service, names);
        }
        Object[] made = new Object[names.size()];
        for (int i = 0; i < made.length; i++) {
            made[i] = instance(names.get(i), service);
        }
        return made;
    }

    synchronized PluginContext context() {
        if (context == null) {
            context = new GenerationContext(host, plugin, loader, offers);
        }
        return context;
    }

    boolean hasFactory() {
        return offers.factory != null;
    }

    void release() throws Exception {
        if (hasFactory() && context != null) {
            offers.factory.release(context);
        }
    }

    private Object instance(String name, String service) {
        try {
            Class<?> type = loader.loadClass(service);
            if (type.getClassLoader() == loader
                    && RoutedLoader.classOrNull(loader.getParent(), service) != null) {
                throw new ServiceConfigurationError(
                        "the plugin has its own " + service + ", and the host does not share that");
            }
            Class<?> provider = loader.loadClass(name);
            Method method = providerMethod(provider);
            if (!type.isAssignableFrom(method == null ? provider : method.getReturnType())) {
                throw new ServiceConfigurationError(name + " does not implement " + service);
            }
            if (!byClass.containsKey(name)) {
                byClass.put(name, create(provider, method));
            }
            return byClass.get(name);
        } catch (Exception e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            throw new ServiceConfigurationError(name + " cannot be made: " + cause, cause);
        }
    }

    Object create(Class<?> provider, Method method) throws Exception {
        if (loader.layer != null) {
            loader.layer.open(provider);
        }
        Object made =
                method != null
                        ? method.invoke(null)
                        : offers.factory != null
                                ? provider.cast(offers.factory.create(provider, context()))
                                : provider.getConstructor().newInstance();
        if (made == null) {
            throw new IllegalStateException("its factory gave null");
        }
        return made;
    }

    /** As for {@code ServiceLoader}, a module's provider may have a method that makes it. */
    private Method providerMethod(Class<?> provider) {
        try {
            Method method = loader.layer == null ? null : provider.getMethod("provider");
            boolean isOwn = method != null && method.getDeclaringClass() == provider;
            return isOwn && Modifier.isStatic(method.getModifiers()) ? method : null;
        } catch (NoSuchMethodException e) {
            return null;
        }
    }
}
