package dev.classvault.internal;

import dev.classvault.Lifecycle;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceConfigurationError;

/** Runs a plugin that was written for PF4J, whose classes it finds through the plugin's loader. */
final class Pf4jPlugin implements Lifecycle {
    static final String BASE_CLASS = "org.pf4j.Plugin";
    private static final int CLASS = 2;
    private static final int PATH = 7;

    private final ClassLoader loader;
    private final Providers providers;

    /** The arguments of PF4J's {@code DefaultPluginDescriptor}, and then the plugin's path. */
    private final String[] descriptor;

    private final String[] indexed;
    private final boolean hasOptionalDependency;
    private final List<Class<?>> extensions = new ArrayList<>();
    private Object instance;

    Pf4jPlugin(
            ClassLoader loader,
            Providers providers,
            String[] descriptor,
            String[] indexed,
            boolean hasOptionalDependency) {
        this.loader = loader;
        this.providers = providers;
        this.descriptor = descriptor;
        this.indexed = indexed;
        this.hasOptionalDependency = hasOptionalDependency;
    }

    /** Loads the classes of {@code extensions.idx}, and sorts them as their annotations ask. */
    void loadExtensions() {
        if (RoutedLoader.classOrNull(loader, BASE_CLASS) == null) {
            throw new ServiceConfigurationError(
                    "it is a PF4J plugin, and cannot see PF4J; put pf4j.jar on the host's class"
                            + " path, and under WIRED share org.pf4j");
        }
        for (String name : indexed) {
            try {
                extensions.add(loader.loadClass(name));
            } catch (ClassNotFoundException | NoClassDefFoundError e) {
                if (!hasOptionalDependency || e instanceof ClassNotFoundException) {
                    throw new ServiceConfigurationError(
                            name + " of extensions.idx cannot be loaded: " + e, e);
                }
            }
        }
        if (extensions.size() > 1) {
            extensions.sort(Comparator.comparingInt(Pf4jPlugin::ordinal));
        }
    }

    private static int ordinal(Class<?> extension) {
        for (Annotation annotation : extension.getAnnotations()) {
            if (annotation.annotationType().getName().equals("org.pf4j.Extension")) {
                try {
                    return (int)
                            annotation.annotationType().getMethod("ordinal").invoke(annotation);
                } catch (ReflectiveOperationException e) {
                    throw new ServiceConfigurationError("PF4J's @Extension has no ordinal", e);
                }
            }
        }
        return 0;
    }

    /** Appends the extensions that implement a service, unless they are named already. */
    void addExtensions(String service, List<String> names) {
        Class<?> type = RoutedLoader.classOrNull(loader, service);
        for (Class<?> each : extensions) {
            if (type != null && type.isAssignableFrom(each) && !names.contains(each.getName())) {
                names.add(each.getName());
            }
        }
    }

    boolean hasPluginClass() {
        return descriptor[CLASS] != null;
    }

    /** Makes the plugin's class with a wrapper if it takes one, or else as a provider is made. */
    @Override
    public void start() throws Exception {
        Class<?> type = loader.loadClass(descriptor[CLASS]).asSubclass(pf4j("Plugin"));
        try {
            Constructor<?> taking = constructorWithWrapper(type);
            instance =
                    taking != null ? taking.newInstance(wrapper()) : providers.create(type, null);
            pf4j("Plugin").getMethod("start").invoke(instance);
        } catch (NoSuchMethodException e) {
            throw new ServiceConfigurationError(
                    type.getName()
                            + " has no constructor that takes nothing or a PluginWrapper;"
                            + " make it in the host's extensionFactory",
                    e);
        } catch (InvocationTargetException e) {
            throw causeOf(e);
        }
    }

    @Override
    public void stop() throws Exception {
        try {
            pf4j("Plugin").getMethod("stop").invoke(instance);
        } catch (InvocationTargetException e) {
            throw causeOf(e);
        }
    }

    private Constructor<?> constructorWithWrapper(Class<?> type) throws ClassNotFoundException {
        try {
            return type.getConstructor(pf4j("PluginWrapper"));
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    private Object wrapper() throws ReflectiveOperationException {
        Class<?>[] texts = new Class<?>[PATH];
        Arrays.fill(texts, String.class);
        Object described =
                pf4j("DefaultPluginDescriptor")
                        .getConstructor(texts)
                        .newInstance(Arrays.copyOf(descriptor, PATH, Object[].class));
        Class<?> type = pf4j("PluginManager");
        Object manager = Proxy.newProxyInstance(loader, new Class<?>[] {type}, this::manage);
        Path path = descriptor[PATH] == null ? null : Paths.get(descriptor[PATH]);
        return pf4j("PluginWrapper")
                .getConstructor(type, pf4j("PluginDescriptor"), Path.class, ClassLoader.class)
                .newInstance(manager, described, path, loader);
    }

    /** Answers for the manager that there is not. */
    private Object manage(Object proxy, Method method, Object[] arguments) throws Exception {
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                    ? (Object) (proxy == arguments[0])
                    : method.invoke(this);
        }
        if (method.getName().equals("getRuntimeMode")) {
            return pf4j("RuntimeMode").getField("DEPLOYMENT").get(null);
        }
        throw new UnsupportedOperationException(
                "there is no PF4J manager to answer "
                        + method.getName()
                        + "; run this plugin under PF4J's own manager, over a VaultClassLoader");
    }

    private Class<?> pf4j(String simpleName) throws ClassNotFoundException {
        return loader.loadClass("org.pf4j.".concat(simpleName));
    }

    private static Exception causeOf(InvocationTargetException e) {
        if (e.getCause() instanceof Error) {
            throw (Error) e.getCause();
        }
        return e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
    }
}
