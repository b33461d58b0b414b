package bench;

import dev.classvault.VaultClassLoader;
import java.nio.file.Paths;

/** Takes {@code TASK NAMES JAR CERTIFICATE}, and does as {@link Work} with the library's loader. */
public final class WithVaultLoader {
    private WithVaultLoader() {}

    public static void main(String[] args) throws Exception {
        VaultClassLoader.Builder builder = VaultClassLoader.builder();
        builder.parent(ClassLoader.getSystemClassLoader().getParent());
        Work.run(builder.add(Paths.get(args[2])).trust(Paths.get(args[3])).build(), args);
    }
}
