package probe;

import dev.classvault.ClassSource;
import dev.classvault.Plugin;
import dev.classvault.PluginHost;
import dev.classvault.SourceException;
import dev.classvault.VaultClassLoader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Collection;
import java.util.Scanner;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Uses sources written in Java, and the builders' settings. */
public final class Providers {
    private static final Logger LOG = Logger.getLogger("dev.classvault");

    private Providers() {}

    /** A folder, as a source that has no directories of its own and cannot read {@code broken}. */
    public static ClassSource source(String folder) {
        Path root = Paths.get(folder);
        return new ClassSource() {
            @Override
            public URI location() {
                return URI.create("db:/greeter.jar");
            }

            @Override
            public Collection<String> paths() {
                try (Stream<Path> all = Files.walk(root)) {
                    return all.filter(Files::isRegularFile)
                            .map(file -> root.relativize(file).toString())
                            .collect(Collectors.toList());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public byte[] read(String path) throws IOException {
                if (path.equals("Broken.class")) {
                    throw new IOException("the database is away");
                }
                return Files.readAllBytes(root.resolve(path));
            }
        };
    }

    /** Runs the case that the first argument names. */
    public static void main(String[] args) throws Exception {
        if (args[0].equals("sources")) {
            sources();
        } else {
            watch(Paths.get(args[1]), URI.create(args[2]));
        }
    }

    private static void sources() throws Exception {
        try (VaultClassLoader loader =
                VaultClassLoader.builder().add(source("one")).add(Paths.get("two")).add(source("three")).build()) {
            for (java.net.URL url : java.util.Collections.list(loader.getResources("greeter/text.txt"))) {
                System.out.println(new Scanner(url.openStream()).next());
            }
            System.out.println(loader.loadClass("greeter.Late").getClassLoader() == loader);
            try {
                loader.loadClass("Broken");
            } catch (UncheckedIOException e) {
                System.out.println(((SourceException) e.getCause()).reason() + " " + e.getMessage());
            }
        }
        try (PluginHost host = PluginHost.builder().build()) {
            Plugin plugin = host.load(source("two"));
            System.out.println(plugin.name() + " " + greeting(plugin));
            plugin.reload(source("three"));
            System.out.println(greeting(plugin));
        }
    }

    private static String greeting(Plugin plugin) {
        return plugin.call(api.Greeter.class, api.Greeter::greet);
    }

    /** Prints the greeting and what has been logged, once for each line of input. */
    private static void watch(Path certificate, URI repository) throws Exception {
        StringBuffer logged = new StringBuffer();
        LOG.setLevel(Level.FINE);
        LOG.addHandler(
                new Handler() {
                    @Override
                    public void publish(LogRecord line) {
                        logged.append(line.getLevel()).append(' ').append(line.getMessage()).append('|');
                    }

                    @Override
                    public void flush() {}

                    @Override
                    public void close() {}
                });
        try (PluginHost host =
                PluginHost.builder()
                        .config(Paths.get("host.toml"))
                        .trust(Files.readAllBytes(certificate))
                        .repository(repository)
                        .pollInterval(Duration.ofMillis(50))
                        .build()) {
            host.watch(URI.create("maven:com.example:greeter:[1,2)"));
            for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
                System.out.println(greeting(host.plugins().get(0)) + " " + logged);
            }
        }
    }
}
