package bench;

import dev.classvault.PluginHost;
import java.nio.file.Paths;

/** Takes {@code PLUGIN CERTIFICATE READER_KEY [link]}, loads it and prints its first answer. */
public final class WithClassvault {
    private WithClassvault() {}

    public static void main(String[] args) {
        PluginHost.Builder builder =
                PluginHost.builder().trust(Paths.get(args[1])).key(Paths.get(args[2]));
        PluginHost host = (args.length > 3 ? builder.linkFirstLoads() : builder).build();
        host.load(Paths.get(args[0]));
        System.out.println(host.extensions(Counter.class).get(0).count("to be or not to be"));
    }
}
