package dev.classvault.internal;

import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Collections;
import java.util.Set;

/** The read-only file system of {@code cv:} URIs, always open. {@link MountFile} has its layout. */
final class MountFileSystem extends FileSystem {
    private static FileSystem instance;

    private final FileSystemProvider provider = new MountProvider();

    private MountFileSystem() {}

    static synchronized FileSystem instance() {
        if (instance == null) {
            instance = new MountFileSystem();
        }
        return instance;
    }

    @Override
    public FileSystemProvider provider() {
        return provider;
    }

    /** Does nothing, since all users share it. */
    @Override
    public void close() {}

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return true;
    }

    @Override
    public String getSeparator() {
        return "/";
    }

    @Override
    public Iterable<Path> getRootDirectories() {
        return Collections.singleton(getPath("/"));
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        return Collections.emptySet();
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return Collections.singleton("basic");
    }

    @Override
    public Path getPath(String first, String... more) {
        String rest = String.join("/", more);
        return MountPath.parse(first.isEmpty() ? rest : first + "/" + rest);
    }

    /** The JDK's matchers look only at a path's text. */
    @Override
    public PathMatcher getPathMatcher(String syntaxAndPattern) {
        return FileSystems.getDefault().getPathMatcher(syntaxAndPattern);
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        throw new UnsupportedOperationException();
    }

    @Override
    public WatchService newWatchService() {
        throw new UnsupportedOperationException();
    }
}
