package dev.classvault.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/** One root as a {@link JarFile}, with nothing on disk. It stays usable after {@link #close}. */
final class RootJarFile extends JarFile {
    static final String VERSIONS = "META-INF/versions/";
    /** Enough for a large application's JARs. Plugins' generations would otherwise pile up. */
    private static final int MOST_KEPT = 1000;

    private static Map<String, Reference<JarFile>> kept;

    private final Address address;
    private final boolean versioned;
    private Manifest manifest;

    private RootJarFile(Address address, boolean versioned) throws IOException {
        super(placeholder(), false);
        this.address = address;
        this.versioned = versioned;
        // Nothing reads the placeholder, and callers often leave a cached JarFile open.
        super.close();
        Manifest main = address.entry(VERSIONS, false) == null ? null : getManifest();
        String value = main == null ? null : main.getMainAttributes().getValue("Multi-Release");
        Native.settle(this, Boolean.parseBoolean(value));
    }

    /** Spring asks for one whenever it checks that a resource exists. */
    static JarFile of(Address address, boolean versioned) throws IOException {
        String key = versioned ? address.path.concat("#runtime") : address.path;
        synchronized (RootJarFile.class) {
            Reference<JarFile> known = kept == null ? null : kept.get(key);
            JarFile jar = known == null ? null : known.get();
            if (jar != null) {
                return jar;
            }
        }
        JarFile jar =
                System.getSecurityManager() == null
                        ? new RootJarFile(address, versioned)
                        : Privileged.run(() -> new RootJarFile(address, versioned));
        synchronized (RootJarFile.class) {
            if (kept == null || kept.size() >= MOST_KEPT) {
                kept = new HashMap<>();
            }
            kept.put(key, new SoftReference<>(jar));
        }
        return jar;
    }

    /** The constructor insists on a real ZIP file. The JDK's own spare us a writable disk. */
    private static File placeholder() {
        File lib = new File(System.getProperty("java.home"), "lib");
        File since9 = new File(lib, "jrt-fs.jar");
        return since9.exists() ? since9 : new File(lib, "jce.jar");
    }

    /** {@code a/b} for {@code META-INF/versions/11/a/b}. */
    static String baseName(String path) {
        int end = path.startsWith(VERSIONS) ? path.indexOf('/', VERSIONS.length()) : -1;
        return path.substring(end + 1);
    }

    @Override
    public String getName() {
        return address.name();
    }

    @Override
    public String getComment() {
        return null;
    }

    @Override
    public JarEntry getEntry(String name) {
        Resource found = Native.entry(address.mount, address.root, name, versioned);
        if (found == null || name.isEmpty()) {
            return null;
        }
        return new RootJarEntry(address, found.isDirectory() ? found.path : name, found);
    }

    @Override
    public InputStream getInputStream(ZipEntry entry) throws IOException {
        Resource found = address.entry(entry.getName(), versioned);
        return found == null ? null : NativeStream.open(address.mount, found);
    }

    @Override
    public synchronized Manifest getManifest() throws IOException {
        ZipEntry entry = manifest == null ? getEntry(MANIFEST_NAME) : null;
        if (entry != null) {
            try (InputStream input = getInputStream(entry)) {
                manifest = new Manifest(input);
            }
        }
        return manifest;
    }

    @Override
    public Enumeration<JarEntry> entries() {
        return Collections.enumeration(list());
    }

    @Override
    public Stream<JarEntry> stream() {
        return list().stream();
    }

    /** Overrides the method of JDK 10 and later. */
    public Stream<JarEntry> versionedStream() {
        if (!versioned) {
            return stream();
        }
        Set<String> names = new LinkedHashSet<>();
        for (Resource resource : Native.entries(address.mount, address.root)) {
            names.add(baseName(resource.path));
        }
        return names.stream().map(this::getEntry).filter(entry -> entry != null);
    }

    @Override
    public int size() {
        return Native.entries(address.mount, address.root).length;
    }

    private List<JarEntry> list() {
        List<JarEntry> entries = new ArrayList<>();
        for (Resource resource : Native.entries(address.mount, address.root)) {
            entries.add(new RootJarEntry(address, resource.path, resource));
        }
        return entries;
    }
}
