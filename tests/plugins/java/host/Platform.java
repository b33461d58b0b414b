package host;

import api.Greeter;
import api.Journal;

import dev.classvault.ExtensionFactory;
import dev.classvault.Plugin;
import dev.classvault.PluginContext;
import dev.classvault.PluginEvent;
import dev.classvault.PluginHost;
import dev.classvault.PluginInfo;

import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.function.Function;

import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** The driver's options and commands for what a host gives to plugins, and tells about them. */
final class Platform {
    private final List<String> events = Collections.synchronizedList(new ArrayList<>());
    private volatile Plugin last;

    void configure(PluginHost.Builder builder, Function<String, List<String>> values) {
        values.apply("setting")
                .forEach(it -> builder.settings(it, Collections.singletonMap("colour", "red")));
        values.apply("data").forEach(it -> builder.dataDirectory(Paths.get(it)));
        values.apply("service").forEach(it -> builder.service(CharSequence.class, it));
        values.apply("pool").forEach(it -> builder.service(Executor.class, pool()));
        values.apply("factory").forEach(it -> builder.extensionFactory(new Factory()));
        values.apply("start")
                .forEach(it -> builder.startTimeout(Duration.ofMillis(Long.parseLong(it))));
        values.apply("stop")
                .forEach(it -> builder.stopTimeout(Duration.ofMillis(Long.parseLong(it))));
        values.apply("modules").forEach(it -> builder.moduleLayers());
        values.apply("link").forEach(it -> builder.linkFirstLoads());
        values.apply("version").forEach(builder::hostVersion);
        values.apply("jmx").forEach(builder::jmx);
        builder.listener(this::note);
    }

    /** Its thread is made by whoever first uses it, and inherits from that one. */
    private static Executor pool() {
        return Executors.newSingleThreadExecutor(
                task -> {
                    Thread thread = new Thread(task, "pool");
                    thread.setDaemon(true);
                    return thread;
                });
    }

    private void note(PluginEvent event) {
        PluginInfo info = event.info();
        String about = info == null ? "-" : info + " " + info.state() + " " + info.serial();
        String reason = event.failure() == null ? "" : " " + event.failure().reason();
        last = event.plugin();
        events.add(
                event.kind() + " " + event.cause() + " " + event.plugin() + " " + about + reason);
    }

    Object run(PluginHost host, String command, List<String> words) throws Exception {
        switch (command) {
            case "events":
                synchronized (events) {
                    List<String> all = new ArrayList<>(events);
                    events.clear();
                    return all;
                }
            case "facts":
                return Arrays.asList(
                        last.version(),
                        last.serial(),
                        last.signer(),
                        last.expiry(),
                        last.location());
            case "state":
                return last.state();
            case "generations":
                List<String> states = new ArrayList<>();
                host.generations().forEach(it -> states.add(it + " " + it.state()));
                return states;
            case "causes":
                return host.retentionCauses();
            case "bean":
                return attribute(words.get(0), words.subList(1, words.size()));
            case "develop":
                Path[] classPath = words.stream().skip(1).map(Paths::get).toArray(Path[]::new);
                return host.loadForDevelopment(words.get(0), classPath);
            case "swap":
                return swap(host.plugins().get(0), Integer.parseInt(words.get(0)));
            case "oversleep":
                return oversleep();
            case "locked":
                synchronized (Journal.class) {
                    return host.load(Paths.get(words.get(0)));
                }
            default:
                throw new AssertionError(command);
        }
    }

    /**
     * The default limit of a start is too long for a test, so this gives its mechanism a short one.
     */
    private static String oversleep() throws Exception {
        Method limited =
                Class.forName("dev.classvault.internal.TimeLimit")
                        .getDeclaredMethod(
                                "onThisThread", String.class, long.class, Callable.class);
        limited.setAccessible(true);
        try {
            return ""
                    + limited.invoke(
                            null, "start", 50L, (Callable<?>) new SynchronousQueue<>()::take);
        } catch (InvocationTargetException e) {
            return e.getCause().getMessage() + ", interrupted: " + Thread.interrupted();
        }
    }

    private static String swap(Plugin plugin, int times) {
        String answer = null;
        for (int i = 0; i < times; i++) {
            plugin.reload();
            answer = plugin.call(Greeter.class, Greeter::greet);
        }
        return answer;
    }

    private static List<Object> attribute(String name, List<String> keys) throws Exception {
        ObjectName bean = new ObjectName("dev.classvault:type=PluginHost,name=test");
        List<Object> rows = new ArrayList<>();
        for (CompositeData row :
                (CompositeData[])
                        ManagementFactory.getPlatformMBeanServer().getAttribute(bean, name)) {
            rows.add(Arrays.asList(row.getAll(keys.toArray(new String[0]))));
        }
        return rows;
    }

    private static final class Factory implements ExtensionFactory {
        @Override
        public Object create(Class<?> type, PluginContext context) throws Exception {
            return type.getConstructor(String.class).newInstance("made for " + context.name());
        }

        @Override
        public void release(PluginContext context) {
            Journal.NOTES.add("released " + context.name());
        }
    }
}
