package bench;

import java.nio.file.Paths;
import org.pf4j.JarPluginManager;
import org.pf4j.PluginManager;

/** Takes {@code PLUGIN}, loads it with PF4J and prints its first answer. */
public final class WithPf4j {
    private WithPf4j() {}

    public static void main(String[] args) {
        PluginManager manager = new JarPluginManager();
        manager.startPlugin(manager.loadPlugin(Paths.get(args[0])));
        System.out.println(manager.getExtensions(Counter.class).get(0).count("to be or not to be"));
    }
}
