package dev.classvault.internal;

import dev.classvault.shared.RoutingProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.ReadOnlyFileSystemException;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The provider of {@code cv:} paths. Through it, the JDK's own provider opens {@code jar:cv:} URIs.
 * It also finds the paths of other copies of classvault.
 */
class MountProvider extends FileSystemProvider {
    MountProvider() {
        Native.defineShared();
    }

    /** Makes {@code cv:} URIs work in a JVM whose system loader offers no provider for them. */
    static void install() {
        Native.defineShared();
        synchronized (FileSystemProvider.class) {
            List<FileSystemProvider> installed = null;
            try {
                installed = installedProviders();
            } finally {
                // After running out of memory here, the JDK would refuse every later attempt.
                Native.setProviders(installed);
            }
            List<FileSystemProvider> providers = new ArrayList<>(installed);
            for (FileSystemProvider provider : providers) {
                if (provider.getScheme().equals("cv")) {
                    return;
                }
            }
            providers.add(new RoutingProvider());
            Native.setProviders(Collections.unmodifiableList(providers));
        }
    }

    @Override
    public String getScheme() {
        return "cv";
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        return RoutingProvider.fileSystemOf(uri);
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        return getFileSystem(uri);
    }

    /** The ZIP provider of JDK 8 takes another file system's path only as a URI. */
    @Override
    public FileSystem newFileSystem(Path path, Map<String, ?> environment) throws IOException {
        String text = path.toString();
        if (!(path instanceof MountPath)) {
            throw new UnsupportedOperationException();
        }
        if (text.endsWith(".jar" + MountFile.TREE_SUFFIX)) {
            text = text.substring(0, text.length() - MountFile.TREE_SUFFIX.length());
        }
        URI zip = URI.create("jar:" + MountPath.parse(text).toUri());
        return FileSystems.newFileSystem(zip, environment);
    }

    @Override
    public Path getPath(URI uri) {
        return getFileSystem(uri).getPath(uri.getPath());
    }

    @Override
    public FileChannel newFileChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        if (options.contains(StandardOpenOption.WRITE)
                || options.contains(StandardOpenOption.APPEND)) {
            throw new ReadOnlyFileSystemException();
        }
        return new MountChannel(MountPath.of(path).file().open());
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        return newFileChannel(path, options);
    }

    @Override
    public InputStream newInputStream(Path path, OpenOption... options) throws IOException {
        return MountPath.of(path).file().open();
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(
            Path directory, DirectoryStream.Filter<? super Path> filter) throws IOException {
        MountFile file = MountPath.of(directory).file();
        if (!file.isDirectory()) {
            throw new NotDirectoryException(directory.toString());
        }
        List<Path> accepted = new ArrayList<>();
        for (String name : file.children()) {
            Path child = directory.resolve(name);
            if (filter.accept(child)) {
                accepted.add(child);
            }
        }
        return new DirectoryStream<Path>() {
            @Override
            public Iterator<Path> iterator() {
                return accepted.iterator();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        MountPath.of(path).file();
        for (AccessMode mode : modes) {
            if (mode != AccessMode.READ) {
                throw new AccessDeniedException(path.toString());
            }
        }
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(
            Path path, Class<A> type, LinkOption... options) throws IOException {
        if (type != BasicFileAttributes.class) {
            throw new UnsupportedOperationException(type.getName());
        }
        return type.cast(MountPath.of(path).file());
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String wanted, LinkOption... options)
            throws IOException {
        if (wanted.contains(":") && !wanted.startsWith("basic:")) {
            throw new UnsupportedOperationException(wanted);
        }
        MountFile file = MountPath.of(path).file();
        Map<String, Object> all = new HashMap<>();
        all.put("size", file.size());
        all.put("lastModifiedTime", file.lastModifiedTime());
        all.put("lastAccessTime", file.lastAccessTime());
        all.put("creationTime", file.creationTime());
        all.put("isRegularFile", file.isRegularFile());
        all.put("isDirectory", file.isDirectory());
        all.put("isSymbolicLink", file.isSymbolicLink());
        all.put("isOther", file.isOther());
        all.put("fileKey", file.fileKey());
        List<String> names = Arrays.asList(wanted.substring(wanted.indexOf(':') + 1).split(","));
        if (!names.contains("*")) {
            all.keySet().retainAll(names);
        }
        return all;
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(
            Path path, Class<V> type, LinkOption... options) {
        return null;
    }

    @Override
    public boolean isSameFile(Path a, Path b) throws IOException {
        return a.equals(b) || b instanceof MountPath && a.toRealPath().equals(b.toRealPath());
    }

    @Override
    public boolean isHidden(Path path) {
        return false;
    }

    @Override
    public FileStore getFileStore(Path path) throws IOException {
        throw new IOException("cv:" + path + " is not on a disk");
    }

    @Override
    public void createDirectory(Path directory, FileAttribute<?>... attributes) {
        throw new ReadOnlyFileSystemException();
    }

    @Override
    public void delete(Path path) {
        throw new ReadOnlyFileSystemException();
    }

    @Override
    public void copy(Path from, Path to, CopyOption... options) {
        throw new ReadOnlyFileSystemException();
    }

    @Override
    public void move(Path from, Path to, CopyOption... options) {
        throw new ReadOnlyFileSystemException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new ReadOnlyFileSystemException();
    }
}
