package example;

import dev.classvault.Plugin;
import dev.classvault.PluginHost;

import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

import java.nio.file.Path;
import java.util.Map;

/** Takes a plugin's vault, a certificate and a reader key, and swaps the plugin once. */
@SpringBootApplication(proxyBeanMethods = false)
public class SpringHost {
    /** Spring closes the host with its context. */
    @Bean
    PluginHost plugins(ApplicationContext spring, ApplicationArguments arguments) {
        return PluginHost.builder()
                .trust(Path.of(arguments.getNonOptionArgs().get(1)))
                .key(Path.of(arguments.getNonOptionArgs().get(2)))
                .settings("greeter", Map.of("salutation", "Good morning"))
                .extensionFactory(new SpringExtensions(spring))
                .build();
    }

    /** Greets before and after a swap. */
    public static void main(String[] args) throws InterruptedException {
        var application =
                new SpringApplicationBuilder(SpringHost.class).web(WebApplicationType.NONE);
        try (var spring = application.run(args)) {
            PluginHost host = spring.getBean(PluginHost.class);
            Plugin plugin = host.load(Path.of(args[0]));
            greet(plugin);
            plugin.reload();
            greet(plugin);
            // Only to show that Spring has let go of the old generation.
            for (int i = 0; i < 50 && !host.retainedGenerations().isEmpty(); i++) {
                System.gc();
                Thread.sleep(100);
            }
            System.out.println("retained: " + host.retainedGenerations());
        }
    }

    private static void greet(Plugin plugin) {
        String greeting = plugin.call(Greeter.class, greeter -> greeter.greet("world"));
        System.out.println(greeting);
    }
}
