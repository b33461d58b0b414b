import dev.classvault.Delegation;
import dev.classvault.VaultClassLoader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.jar.Manifest;
import org.pf4j.*;

/** PF4J's own manager, which gets each plugin's loader and descriptor from a vault. */
public class VaultPluginManager extends DefaultPluginManager {
    private final Path certificate, readerKey;

    public VaultPluginManager(Path certificate, Path readerKey) {
        this.certificate = certificate;
        this.readerKey = readerKey;
    }

    @Override
    protected PluginLoader createPluginLoader() {
        return new JarPluginLoader(this) {
            @Override
            public boolean isApplicable(Path vault) {
                return true;
            }

            @Override
            public ClassLoader loadPlugin(Path vault, PluginDescriptor descriptor) {
                return open(vault);
            }
        };
    }

    @Override
    protected PluginDescriptorFinder createPluginDescriptorFinder() {
        return new ManifestPluginDescriptorFinder() {
            @Override
            public boolean isApplicable(Path vault) {
                return true;
            }

            @Override
            protected Manifest readManifest(Path vault) {
                try (VaultClassLoader loader = open(vault);
                        InputStream input = loader.findResource("META-INF/MANIFEST.MF").openStream()) {
                    return new Manifest(input);
                } catch (IOException e) {
                    throw new PluginRuntimeException(e);
                }
            }
        };
    }

    private VaultClassLoader open(Path vault) {
        try {
            return VaultClassLoader.builder().trust(certificate).key(readerKey).add(vault)
                    .parent(getClass().getClassLoader())
                    .delegation(Delegation.CHILD_FIRST).share("org.pf4j.*").build();
        } catch (IOException e) {
            throw new PluginRuntimeException(e);
        }
    }
}
