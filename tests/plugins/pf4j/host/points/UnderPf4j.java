package points;

import org.pf4j.PluginManager;

import java.nio.file.Path;
import java.nio.file.Paths;

/** Takes a vault, a certificate and a reader key, and greets through PF4J's own manager. */
public final class UnderPf4j {
    private UnderPf4j() {}

    public static void main(String[] args) throws Exception {
        PluginManager manager =
                (PluginManager)
                        Class.forName("VaultPluginManager")
                                .getConstructor(Path.class, Path.class)
                                .newInstance(Paths.get(args[1]), Paths.get(args[2]));
        String id = manager.loadPlugin(Paths.get(args[0]));
        manager.startPlugin(id);
        manager.getExtensions(Voice.class).forEach(voice -> System.out.println(voice.greet()));
        manager.unloadPlugin(id);
        System.out.println(api.Journal.NOTES);
    }
}
