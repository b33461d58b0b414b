package boot;

import api.Greeter;
import api.Journal;
import dev.classvault.Plugin;
import dev.classvault.PluginHost;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A host on Tomcat, whose plugin is loaded before Tomcat replaces the URL handlers. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class WebHost {
    private static Plugin plugin;

    /** The greeting, and the plugin's text as found by a scan and through the text of its URL. */
    @GetMapping("/")
    public String greet() throws IOException {
        var scanner = new PathMatchingResourcePatternResolver(plugin.classLoader());
        var found = scanner.getResources("classpath*:greeter/*.txt")[0];
        var rebuilt = URI.create(found.getURL().toString()).toURL();
        return String.join(
                " ",
                plugin.call(Greeter.class, Greeter::greet),
                Journal.read(found.getInputStream()),
                Journal.read(rebuilt.openStream()));
    }

    /** Prints a response before and after a swap, and then every temporary file that was made. */
    public static void main(String[] args) throws IOException {
        WatchKey temporary =
                Path.of(System.getProperty("java.io.tmpdir"))
                        .register(
                                FileSystems.getDefault().newWatchService(),
                                StandardWatchEventKinds.ENTRY_CREATE);
        try (PluginHost host =
                PluginHost.builder().trust(Path.of(args[0])).key(Path.of(args[1])).build()) {
            plugin = host.load(Path.of("one.vault"));
            try (ConfigurableApplicationContext web = SpringApplication.run(WebHost.class)) {
                String port = web.getEnvironment().getProperty("local.server.port");
                URI page = URI.create("http://127.0.0.1:" + port + "/");
                System.out.println(Journal.read(page.toURL().openStream()));
                plugin.reload(Path.of("two.vault").toUri());
                System.out.println(Journal.read(page.toURL().openStream()));
            }
        }
        temporary.pollEvents().forEach(event -> System.out.println(event.context()));
    }
}
