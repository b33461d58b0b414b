package example;

import dev.classvault.ExtensionFactory;
import dev.classvault.PluginContext;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Has Spring make the plugins' providers. Each generation gets a child of the host's context, since
 * the host's own would remember the plugin's classes for good.
 */
final class SpringExtensions implements ExtensionFactory {
    private final ApplicationContext host;
    private final Map<PluginContext, AnnotationConfigApplicationContext> children =
            new ConcurrentHashMap<>();

    SpringExtensions(ApplicationContext host) {
        this.host = host;
    }

    @Override
    public Object create(Class<?> type, PluginContext plugin) {
        var child = children.computeIfAbsent(plugin, this::newChild);
        child.registerBean(type.getName(), type);
        return child.getBean(type.getName());
    }

    @Override
    public void release(PluginContext plugin) {
        var child = children.remove(plugin);
        if (child != null) {
            child.close();
        }
    }

    private AnnotationConfigApplicationContext newChild(PluginContext plugin) {
        var child = new AnnotationConfigApplicationContext();
        child.setParent(host);
        child.setClassLoader(plugin.classLoader());
        var settings = new MapPropertySource("plugin", new HashMap<>(plugin.settings()));
        child.getEnvironment().getPropertySources().addFirst(settings);
        child.refresh();
        return child;
    }
}
