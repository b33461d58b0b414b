package dev.classvault.shared;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.Map;
import java.util.Set;

/**
 * Passes each {@code cv:} URI and path to the copy of classvault that made it. The JDK keeps an
 * installed provider for good, so a copy's own would keep that copy's class loader alive.
 */
public final class RoutingProvider extends FileSystemProvider {
    /** Makes a provider. */
    public RoutingProvider() {}

    /**
     * Finds the file system of the copy that made a URI.
     *
     * @param uri a {@code cv:} URI
     * @return the file system
     */
    public static FileSystem fileSystemOf(URI uri) {
        if (!"cv".equalsIgnoreCase(uri.getScheme()) || uri.isOpaque()) {
            throw new IllegalArgumentException(uri + " does not start with cv:/");
        }
        try {
            return Copy.of(uri.getPath()).fileSystem();
        } catch (FileNotFoundException e) {
            throw new FileSystemNotFoundException(e.getMessage());
        }
    }

    /** On this exception, {@code FileSystems} tries the next provider. */
    private static FileSystemProvider ownerOf(Path path) {
        FileSystemProvider owner = path.getFileSystem().provider();
        if (!owner.getScheme().equals("cv")) {
            throw new UnsupportedOperationException(path + " is not a cv: path");
        }
        return owner;
    }

    @Override
    public String getScheme() {
        return "cv";
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        return fileSystemOf(uri);
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        return fileSystemOf(uri);
    }

    @Override
    public Path getPath(URI uri) {
        return fileSystemOf(uri).getPath(uri.getPath());
    }

    @Override
    public FileSystem newFileSystem(Path path, Map<String, ?> environment) throws IOException {
        return ownerOf(path).newFileSystem(path, environment);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        return ownerOf(path).newByteChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(
            Path directory, DirectoryStream.Filter<? super Path> filter) throws IOException {
        return ownerOf(directory).newDirectoryStream(directory, filter);
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        ownerOf(path).checkAccess(path, modes);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(
            Path path, Class<A> type, LinkOption... options) throws IOException {
        return ownerOf(path).readAttributes(path, type, options);
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String wanted, LinkOption... options)
            throws IOException {
        return ownerOf(path).readAttributes(path, wanted, options);
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(
            Path path, Class<V> type, LinkOption... options) {
        return ownerOf(path).getFileAttributeView(path, type, options);
    }

    @Override
    public boolean isSameFile(Path a, Path b) throws IOException {
        return ownerOf(a).isSameFile(a, b);
    }

    @Override
    public boolean isHidden(Path path) throws IOException {
        return ownerOf(path).isHidden(path);
    }

    @Override
    public FileStore getFileStore(Path path) throws IOException {
        return ownerOf(path).getFileStore(path);
    }

    @Override
    public void createDirectory(Path directory, FileAttribute<?>... attributes) throws IOException {
        ownerOf(directory).createDirectory(directory, attributes);
    }

    @Override
    public void delete(Path path) throws IOException {
        ownerOf(path).delete(path);
    }

    @Override
    public void copy(Path from, Path to, CopyOption... options) throws IOException {
        ownerOf(from).copy(from, to, options);
    }

    @Override
    public void move(Path from, Path to, CopyOption... options) throws IOException {
        ownerOf(from).move(from, to, options);
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options)
            throws IOException {
        ownerOf(path).setAttribute(path, attribute, value, options);
    }
}
