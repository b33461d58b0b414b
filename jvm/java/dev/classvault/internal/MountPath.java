package dev.classvault.internal;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** A path of the {@link MountFileSystem}. */
final class MountPath implements Path {
    private final boolean isAbsolute;
    /** The empty path has none here, and one in the eyes of {@link Path}. */
    private final List<String> names;

    private final String text;

    private MountPath(boolean isAbsolute, List<String> names) {
        this.isAbsolute = isAbsolute;
        this.names = names;
        text = (isAbsolute ? "/" : "") + String.join("/", names);
    }

    static MountPath parse(String text) {
        List<String> names = new ArrayList<>();
        Collections.addAll(names, text.split("/"));
        names.removeAll(Collections.singleton(""));
        return new MountPath(text.startsWith("/"), names);
    }

    static MountPath of(Path path) {
        if (path.getClass() != MountPath.class) {
            throw new ProviderMismatchException();
        }
        return (MountPath) path;
    }

    MountFile file() throws IOException {
        MountFile file = MountFile.at(toAbsolutePath().normalize().toString());
        if (file == null) {
            throw new NoSuchFileException(text);
        }
        return file;
    }

    /**
     * A JAR's real path is the directory of its entries. ClassGraph scans the real path of each
     * class path element, and by default takes only directories from another file system.
     */
    @Override
    public Path toRealPath(LinkOption... options) throws IOException {
        Path plain = toAbsolutePath().normalize();
        return file().isJar() && options.length == 0 ? parse(plain + MountFile.TREE_SUFFIX) : plain;
    }

    @Override
    public FileSystem getFileSystem() {
        return MountFileSystem.instance();
    }

    @Override
    public boolean isAbsolute() {
        return isAbsolute;
    }

    @Override
    public Path getRoot() {
        return isAbsolute ? parse("/") : null;
    }

    @Override
    public Path getFileName() {
        return getNameCount() == 0 ? null : getName(getNameCount() - 1);
    }

    @Override
    public Path getParent() {
        boolean hasNone = names.size() < (isAbsolute ? 1 : 2);
        return hasNone ? null : new MountPath(isAbsolute, names.subList(0, names.size() - 1));
    }

    @Override
    public int getNameCount() {
        return text.isEmpty() ? 1 : names.size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int start, int end) {
        if (start < 0 || start >= end || end > getNameCount()) {
            throw new IllegalArgumentException(text + " has no names " + start + " to " + end);
        }
        return text.isEmpty() ? this : new MountPath(false, names.subList(start, end));
    }

    @Override
    public boolean startsWith(Path other) {
        if (!(other instanceof MountPath)) {
            return false;
        }
        String start = other.toString();
        String directory = start.equals("/") ? start : start + "/";
        return text.equals(start) || !start.isEmpty() && text.startsWith(directory);
    }

    @Override
    public boolean startsWith(String other) {
        return startsWith(parse(other));
    }

    @Override
    public boolean endsWith(Path other) {
        if (!(other instanceof MountPath)) {
            return false;
        }
        String end = other.toString();
        return text.equals(end) || !end.isEmpty() && text.endsWith("/" + end);
    }

    @Override
    public boolean endsWith(String other) {
        return endsWith(parse(other));
    }

    @Override
    public Path normalize() {
        List<String> kept = new ArrayList<>();
        for (String name : names) {
            boolean isUp = name.equals("..");
            if (isUp && !kept.isEmpty() && !kept.get(kept.size() - 1).equals("..")) {
                kept.remove(kept.size() - 1);
            } else if (!name.equals(".") && !(isUp && isAbsolute)) {
                kept.add(name);
            }
        }
        return kept.size() == names.size() ? this : new MountPath(isAbsolute, kept);
    }

    @Override
    public Path resolve(Path other) {
        return of(other).isAbsolute || text.isEmpty() ? other : parse(text + "/" + other);
    }

    @Override
    public Path resolve(String other) {
        return resolve(parse(other));
    }

    @Override
    public Path resolveSibling(Path other) {
        Path parent = getParent();
        return parent == null ? other : parent.resolve(other);
    }

    @Override
    public Path resolveSibling(String other) {
        return resolveSibling(parse(other));
    }

    @Override
    public Path relativize(Path other) {
        List<String> target = of(other).names;
        if (other.isAbsolute() != isAbsolute) {
            throw new IllegalArgumentException("only one of the paths is absolute");
        }
        int common = 0;
        int most = Math.min(names.size(), target.size());
        while (common < most && names.get(common).equals(target.get(common))) {
            common++;
        }
        List<String> way = new ArrayList<>(Collections.nCopies(names.size() - common, ".."));
        way.addAll(target.subList(common, target.size()));
        return new MountPath(false, way);
    }

    @Override
    public URI toUri() {
        try {
            return new URI("cv", null, toAbsolutePath().toString(), null);
        } catch (URISyntaxException e) {
            throw new IllegalStateException("any absolute path makes a URI", e);
        }
    }

    @Override
    public Path toAbsolutePath() {
        return isAbsolute ? this : new MountPath(true, names);
    }

    @Override
    public File toFile() {
        throw new UnsupportedOperationException("cv:" + text + " is not on a disk");
    }

    @Override
    public WatchKey register(
            WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new ProviderMismatchException();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>... events) {
        throw new ProviderMismatchException();
    }

    @Override
    public Iterator<Path> iterator() {
        List<Path> each = new ArrayList<>();
        for (int i = 0; i < getNameCount(); i++) {
            each.add(getName(i));
        }
        return each.iterator();
    }

    @Override
    public int compareTo(Path other) {
        return text.compareTo(((MountPath) other).text);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof MountPath && text.equals(other.toString());
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
