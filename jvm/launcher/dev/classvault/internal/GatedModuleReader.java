package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleReader;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import jdk.internal.module.ModuleReferenceImpl;

/** What the JDK's application loader reads a vault's named module through. */
final class GatedModuleReader implements ModuleReader {
    private final GatedRoots module;

    private GatedModuleReader(GatedRoots module) {
        this.module = module;
    }

    /** Takes the place of the JDK's reader, if the module was resolved and is not patched. */
    static void install(
            GatedRoots module, Map<String, ModuleReferenceImpl> byName, Map<Object, Object> readers)
            throws MalformedURLException {
        for (ModuleReferenceImpl reference : byName.values()) {
            URI location = reference.location().orElse(null);
            if (location != null
                    && location.getScheme().equals("file")
                    && !reference.isPatched()
                    && module.claim(reference, location.toURL())) {
                readers.put(reference, new GatedModuleReader(module));
            }
        }
    }

    /** The loader calls this only for classes. */
    @Override
    public Optional<ByteBuffer> read(String path) {
        byte[] bytes = module.admit(path, new int[1]);
        return bytes == null ? Optional.empty() : Optional.of(ByteBuffer.wrap(bytes));
    }

    @Override
    public Optional<URI> find(String name) {
        List<URL> found = module.find(name, 1);
        return found.stream().findFirst().map(url -> URI.create(url.toString()));
    }

    @Override
    public Optional<InputStream> open(String name) throws IOException {
        List<URL> found = module.find(name, 1);
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get(0).openStream());
    }

    @Override
    public Stream<String> list() {
        return Arrays.stream(Native.entries(module.mount.id, 0)).map(entry -> entry.path);
    }

    @Override
    public void close() {}
}
