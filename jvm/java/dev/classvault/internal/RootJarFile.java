package dev.classvault.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/** One root as a {@link JarFile}, with nothing on disk. It stays usable after {@link #close}. */
final class RootJarFile extends JarFile {
    private final Address address;
    private Manifest manifest;

    RootJarFile(Address address) throws IOException {
        super(placeholder(), false);
        this.address = address;
        // Nothing reads the placeholder, and callers often leave a cached JarFile open.
        super.close();
    }

    /** The constructor insists on a real ZIP file. The JDK's own spare us a writable disk. */
    private static File placeholder() {
        File lib = new File(System.getProperty("java.home"), "lib");
        File since9 = new File(lib, "jrt-fs.jar");
        return since9.exists() ? since9 : new File(lib, "jce.jar");
    }

    @Override
    public String getName() {
        return "cv:" + address.path;
    }

    @Override
    public String getComment() {
        return null;
    }

    @Override
    public ZipEntry getEntry(String name) {
        Resource found = Native.entry(address.mount, address.root, name);
        if (found == null && !name.endsWith("/")) {
            found = Native.entry(address.mount, address.root, name + "/");
        }
        return found == null || name.isEmpty() ? null : new RootJarEntry(address, found);
    }

    @Override
    public InputStream getInputStream(ZipEntry entry) throws IOException {
        Resource found = Native.entry(address.mount, address.root, entry.getName());
        return found == null ? null : Mount.open(address.mount, found);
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

    @Override
    public int size() {
        return Native.entries(address.mount, address.root).length;
    }

    private List<JarEntry> list() {
        List<JarEntry> entries = new ArrayList<>();
        for (Resource resource : Native.entries(address.mount, address.root)) {
            entries.add(new RootJarEntry(address, resource));
        }
        return entries;
    }
}
