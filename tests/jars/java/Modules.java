import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;

/** Prints one class of each of the JDK's modules, after the name of its loader. */
final class Modules {
    private Modules() {}

    public static void main(String[] arguments) throws Exception {
        ModuleLayer boot = ModuleLayer.boot();
        for (ResolvedModule module : boot.configuration().modules()) {
            String loader = boot.findLoader(module.name()) == null ? "bootstrap" : "platform";
            try (ModuleReader reader = module.reference().open()) {
                reader.list()
                        .filter(path -> path.endsWith(".class") && !path.contains("-"))
                        .map(path -> path.substring(0, path.lastIndexOf('.')).replace('/', '.'))
                        .findFirst()
                        .ifPresent(name -> System.out.println(loader + " " + name));
            }
        }
    }
}
