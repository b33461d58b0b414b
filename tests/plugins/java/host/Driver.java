package host;

import api.Greeter;
import api.Journal;
import dev.classvault.Delegation;
import dev.classvault.LoaderSettings;
import dev.classvault.Packer;
import dev.classvault.Plugin;
import dev.classvault.PluginException;
import dev.classvault.PluginHost;
import dev.classvault.VaultClassLoader;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Uses the library as its input says, and answers each line with one line. */
public final class Driver {
    private final String[] options;
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final Map<String, ClassLoader> loaders = new HashMap<>();
    private final Semaphore resume = new Semaphore(0);
    private final Platform platform = new Platform();
    private final PluginHost host;
    private FutureTask<String> inFlight;
    private List<Greeter> kept;

    private Driver(String[] options) {
        this.options = options;
        PluginHost.Builder builder = configured(PluginHost.builder());
        values("ignore").forEach(builder::ignoreLinkProblems);
        builder.pollInterval(Duration.ofMillis(40)).listener(event -> events.add(event.toString()));
        platform.configure(builder, this::values);
        host = builder.build();
        System.getProperties().put("meddling", (Runnable) () -> host.plugins().get(0).unload());
    }

    /** Takes options of the form {@code key=value}. It leaves the host open at the end. */
    public static void main(String[] options) {
        Driver driver = new Driver(options);
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        for (Scanner input = new Scanner(System.in, "UTF-8"); input.hasNextLine(); ) {
            System.out.println(driver.answer(input.nextLine().split(" ")));
            if (Thread.currentThread().getContextClassLoader() != context) {
                throw new AssertionError("the context class loader was not restored");
            }
        }
    }

    private <B extends LoaderSettings<B>> B configured(B builder) {
        values("trust").forEach(file -> builder.trust(Paths.get(file)));
        values("key").forEach(file -> builder.key(Paths.get(file)));
        values("passphrase").forEach(file -> builder.passphraseFile(Paths.get(file)));
        values("config").forEach(file -> builder.config(Paths.get(file)));
        values("unsigned").forEach(any -> builder.allowUnsigned());
        values("delegation").forEach(name -> builder.delegation(Delegation.valueOf(name)));
        values("parent").forEach(any -> builder.parent(null));
        values("share").forEach(builder::share);
        return builder;
    }

    private List<String> values(String key) {
        List<String> values = new ArrayList<>();
        for (String option : options) {
            if (option.startsWith(key + "=")) {
                values.add(option.substring(key.length() + 1));
            }
        }
        return values;
    }

    private String answer(String[] words) {
        try {
            Object result = run(words[0], Arrays.asList(words).subList(1, words.length));
            return result instanceof Collection ? join((Collection<?>) result) : "" + result;
        } catch (PluginException e) {
            return e.reason() + " " + e.getMessage();
        } catch (Exception | LinkageError e) {
            return e.toString();
        }
    }

    private Object run(String command, List<String> words) throws Exception {
        String first = words.isEmpty() ? null : words.get(0);
        switch (command) {
            case "load":
                return host.load(words.stream().map(Driver::uri).collect(Collectors.toList()));
            case "reload":
                host.reload(words.stream().map(this::plugin).toArray(Plugin[]::new));
                return "ok";
            case "reload-from":
                plugin(first).reload(uri(words.get(1)));
                return "ok";
            case "unload":
                plugin(first).unload();
                return "ok";
            case "watch":
                host.watch(uri(first));
                return "ok";
            case "close":
                host.close();
                return "ok";
            case "plugins":
                return host.plugins().stream().map(Driver::describe).collect(Collectors.toList());
            case "greet":
                return greetings(host.extensions(Greeter.class));
            case "keep":
                kept = first == null ? null : plugin(first).extensions(Greeter.class);
                return "ok";
            case "kept":
                return kept.get(0).greetAfter(() -> {});
            case "begin":
                return begin(plugin(first));
            case "finish":
                resume.release();
                return inFlight.get();
            case "background":
                inFlight = new FutureTask<>(() -> answer(words.toArray(new String[0])));
                new Thread(inFlight).start();
                return "ok";
            case "hanging":
                return Journal.HANGING.tryAcquire(60, TimeUnit.SECONDS);
            case "resume":
                Journal.RESUME.release(Integer.parseInt(first));
                return "ok";
            case "hook":
                Runnable close = () -> System.out.println(answer(new String[] {"close"}));
                Runtime.getRuntime().addShutdownHook(new Thread(close));
                return "ok";
            case "notes":
                return drain(Journal.NOTES);
            case "events":
                return drain(events);
            case "event":
                return events.poll(60, TimeUnit.SECONDS);
            case "retained":
                return Soak.collect(host, Integer.parseInt(first));
            case "uncollected":
                return host.retainedGenerations();
            case "soak":
                return Soak.run(host, plugin(first), Integer.parseInt(words.get(1)));
            case "platform":
                return platform.run(host, first, words.subList(1, words.size()));
            default:
                return runOnLoader(command, first, words.subList(1, words.size()));
        }
    }

    private Object runOnLoader(String command, String name, List<String> words) throws Exception {
        if (command.equals("open")) {
            VaultClassLoader.Builder builder = configured(VaultClassLoader.builder());
            words.forEach(word -> builder.add(uri(word)));
            loaders.put(name, builder.build());
            return "ok";
        }
        if (command.equals("pack")) {
            Packer packer = new Packer().signWith(Paths.get(words.get(0)), Paths.get(words.get(1)));
            packer.add(Paths.get(words.get(2))).name("packed").serial(7);
            words.stream().skip(3).forEach(file -> packer.passphraseFile(Paths.get(file)));
            packer.writeTo(Paths.get(name));
            return "ok";
        }
        ClassLoader loader =
                loaders.containsKey(name) ? loaders.get(name) : plugin(name).classLoader();
        switch (command) {
            case "shut":
                ((URLClassLoader) loader).close();
                return "ok";
            case "class":
                return owner(loader.loadClass(words.get(0)).getClassLoader(), loader);
            case "signer":
                Object certificate = loader.loadClass(words.get(0)).getSigners()[0];
                return ((X509Certificate) certificate).getSubjectX500Principal();
            case "resources":
                return resources(loader, words.get(0));
            case "path":
                URI uri = loader.getResource(words.get(0)).toURI();
                try (FileSystem zip = FileSystems.newFileSystem(uri, Collections.emptyMap())) {
                    return Files.readAllLines(zip.provider().getPath(uri));
                }
            case "copy":
                return inAnotherCopy(words.get(0), loader.getResource("greeter/text.txt"));
            default:
                throw new AssertionError(command);
        }
    }

    /** All of them, read through their URLs' text, once the two other ways agree on the first. */
    private static List<String> resources(ClassLoader loader, String path) throws IOException {
        List<String> texts = new ArrayList<>();
        for (URL url : Collections.list(loader.getResources(path))) {
            texts.add(read(url.toString()));
        }
        if (texts.isEmpty()
                ? loader.getResource(path) != null || loader.getResourceAsStream(path) != null
                : !texts.get(0).equals(Journal.read(loader.getResource(path).openStream()))
                        || !texts.get(0).equals(Journal.read(loader.getResourceAsStream(path)))) {
            throw new AssertionError("the ways to find " + path + " disagree");
        }
        return texts;
    }

    /** Loads a plugin through a second copy of the library, and reads both copies' resources. */
    private String inAnotherCopy(String location, URL ours) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (Class<?> sample : new Class<?>[] {PluginHost.class, Driver.class}) {
            classPath.add(sample.getProtectionDomain().getCodeSource().getLocation());
        }
        ClassLoader copy = new URLClassLoader(classPath.toArray(new URL[0]), null);
        loaders.put("copy", copy);
        Object theirs =
                copy.loadClass("host.Driver")
                        .getMethod("textOf", String[].class, String.class)
                        .invoke(null, options, location);
        return read(ours.toString()) + ", " + read(theirs.toString());
    }

    /** Runs in the second copy. */
    public static URL textOf(String[] options, String location) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(Driver.class.getClassLoader());
        Plugin plugin = new Driver(options).host.load(uri(location));
        thread.setContextClassLoader(before);
        return plugin.classLoader().getResource("greeter/text.txt");
    }

    private String begin(Plugin plugin) {
        Semaphore inside = new Semaphore(0);
        Runnable pause =
                () -> {
                    inside.release();
                    resume.acquireUninterruptibly();
                };
        inFlight = new FutureTask<>(() -> plugin.call(Greeter.class, it -> it.greetAfter(pause)));
        new Thread(inFlight).start();
        inside.acquireUninterruptibly();
        return "ok";
    }

    private String owner(ClassLoader found, ClassLoader asked) {
        for (Plugin plugin : host.plugins()) {
            if (plugin.classLoader() == found) {
                return plugin.name();
            }
        }
        return found == asked ? "own" : found == Driver.class.getClassLoader() ? "host" : "jdk";
    }

    private Plugin plugin(String name) {
        return host.plugins().stream().filter(it -> it.name().equals(name)).findAny().get();
    }

    private static String describe(Plugin plugin) {
        String version = plugin.version() == null ? "" : " " + plugin.version();
        return plugin + "#" + plugin.generation() + version;
    }

    private static List<String> greetings(List<Greeter> greeters) {
        return greeters.stream().map(Greeter::greet).collect(Collectors.toList());
    }

    private static String read(String url) throws IOException {
        return Journal.read(URI.create(url).toURL().openStream());
    }

    private static URI uri(String word) {
        return word.contains("://") ? URI.create(word) : Paths.get(word).toUri();
    }

    private static List<String> drain(Queue<String> queue) {
        List<String> all = new ArrayList<>();
        while (!queue.isEmpty()) {
            all.add(queue.remove());
        }
        return all;
    }

    private static String join(Collection<?> items) {
        return items.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
}
