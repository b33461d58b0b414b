package example;

import dev.classvault.Plugin;
import dev.classvault.PluginHost;
import java.net.URI;
import java.nio.file.Paths;
import java.time.Duration;

/** Calls the plugin at a URL until a new release has replaced it. */
public final class Host {
    private Host() {}

    /** Takes the plugin's URL, the publisher's certificate and a reader key. */
    public static void main(String[] args) throws InterruptedException {
        try (PluginHost host =
                PluginHost.builder()
                        .trust(Paths.get(args[1]))
                        .key(Paths.get(args[2]))
                        .pollInterval(Duration.ofMillis(500))
                        .listener(System.out::println)
                        .build()) {
            host.watch(URI.create(args[0]));
            Plugin plugin = host.plugins().get(0);
            for (boolean isSwapped = false; !isSwapped; Thread.sleep(300)) {
                isSwapped = plugin.generation() > 1;
                String greeting = plugin.call(Greeter.class, greeter -> greeter.greet("world"));
                System.out.println(greeting);
            }
        }
    }
}
