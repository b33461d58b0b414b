package bench;

import dev.classvault.PluginHost;
import java.nio.file.Paths;

/** Takes {@code PLUGIN CERTIFICATE READER_KEY}, loads the plugin and prints its first answer. */
public final class WithClassvault {
    private WithClassvault() {}

    public static void main(String[] args) {
        PluginHost host =
                PluginHost.builder().trust(Paths.get(args[1])).key(Paths.get(args[2])).build();
        host.load(Paths.get(args[0]));
        System.out.println(host.extensions(Counter.class).get(0).count("to be or not to be"));
    }
}
