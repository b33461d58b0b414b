package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A file or directory of the {@link MountFileSystem}. Each root is there twice: as the file {@code
 * /ID/NAME.jar}, which the JDK's ZIP file system can open, and as the directory {@code
 * /ID/NAME.jar.d}, whose files are those that the loader would find.
 */
final class MountFile implements BasicFileAttributes {
    static final String TREE_SUFFIX = ".d";

    /** The names in each directory of each root, until memory is short. */
    private static volatile Reference<Map<String, Map<String, Set<String>>>> listings =
            new SoftReference<>(null);

    private final Address address;
    /** The path within the root; null for the JAR. */
    private final String name;
    /** Null for the JAR, and for a directory that has no entry. */
    private final Resource resource;

    private MountFile(Address address, String name, Resource resource) {
        this.address = address;
        this.name = name;
        this.resource = resource;
    }

    /** What lies at an absolute, normalised path, or null. */
    static MountFile at(String path) throws IOException {
        int end = path.concat("/").indexOf('/', path.indexOf('/', 1) + 1);
        Address address;
        try {
            address = Address.parse(path.substring(0, end));
        } catch (FileNotFoundException e) {
            return null;
        }
        if (path.endsWith(".jar") && end == path.length()) {
            return new MountFile(address, null, null);
        }
        if (!address.path.endsWith(".jar" + TREE_SUFFIX)) {
            return null;
        }
        String name = path.substring(Math.min(end + 1, path.length()));
        Resource resource = address.entry(name, true);
        boolean exists = resource != null || directories(address).containsKey(name);
        return exists ? new MountFile(address, name, resource) : null;
    }

    private static Map<String, Set<String>> directories(Address address) throws IOException {
        Map<String, Map<String, Set<String>>> all = listings.get();
        if (all == null) {
            all = new ConcurrentHashMap<>();
            listings = new SoftReference<>(all);
        }
        try {
            Map<String, Set<String>> known = all.get(address.path);
            if (known == null) {
                known = list(address);
                all.put(address.path, known);
            }
            return known;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static Map<String, Set<String>> list(Address address) throws IOException {
        Map<String, Set<String>> directories = new HashMap<>();
        for (Resource resource : Native.entries(address.mount, address.root)) {
            add(directories, resource.path);
            String base = RootJarFile.baseName(resource.path);
            if (base.length() < resource.path.length() && address.entry(base, true) != null) {
                add(directories, base);
            }
        }
        return directories;
    }

    private static void add(Map<String, Set<String>> directories, String path) {
        String directory = "";
        for (String part : path.split("/")) {
            if (part.isEmpty() || part.equals(".") || part.equals("..")) {
                // No path can name such an entry.
                return;
            }
            directories.computeIfAbsent(directory, key -> new LinkedHashSet<>()).add(part);
            directory = directory.isEmpty() ? part : directory + "/" + part;
        }
    }

    boolean isJar() {
        return name == null;
    }

    Collection<String> children() throws IOException {
        return directories(address).getOrDefault(name, Collections.emptySet());
    }

    NativeStream open() throws IOException {
        if (isDirectory()) {
            throw new FileNotFoundException(address.path + "/" + name + " (Is a directory)");
        }
        return new NativeStream(address.mount, address.root, isJar() ? null : resource.path);
    }

    @Override
    public long size() {
        if (!isJar()) {
            return resource == null ? 0 : resource.size;
        }
        try (NativeStream jar = open()) {
            return jar.size;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public FileTime lastModifiedTime() {
        return FileTime.fromMillis(resource == null ? 0 : resource.time());
    }

    @Override
    public FileTime lastAccessTime() {
        return lastModifiedTime();
    }

    @Override
    public FileTime creationTime() {
        return lastModifiedTime();
    }

    @Override
    public boolean isRegularFile() {
        return !isDirectory();
    }

    @Override
    public boolean isDirectory() {
        return !isJar() && (resource == null || resource.isDirectory());
    }

    @Override
    public boolean isSymbolicLink() {
        return false;
    }

    @Override
    public boolean isOther() {
        return false;
    }

    @Override
    public Object fileKey() {
        return null;
    }
}
