package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.net.URL;
import java.net.URLDecoder;

/**
 * The root that a path such as {@code /COPY-MOUNT-ROOT/NAME.jar} names. The name is only there for
 * people and scanners.
 */
final class Address {
    final long mount;
    final int root;
    final String path;
    private final boolean isFile;

    private Address(long mount, int root, String path, boolean isFile) {
        this.mount = mount;
        this.root = root;
        this.path = path;
        this.isFile = isFile;
    }

    /** A root that appears as a file. */
    Address(long mount, int root, URL file) {
        this(mount, root, file.getPath(), true);
    }

    /** What a {@code JarFile} of it is called. */
    String name() {
        return isFile ? unescape(path) : "cv:".concat(path);
    }

    static Address parse(String path) throws FileNotFoundException {
        int start = Handlers.PREFIX.length();
        int dash = path.indexOf('-', start);
        int slash = path.indexOf('/', dash);
        try {
            long mount = Long.parseLong(path.substring(start, dash));
            int root = Integer.parseInt(path.substring(dash + 1, slash));
            if (path.startsWith(Handlers.PREFIX) && path.lastIndexOf('/') == slash) {
                return new Address(mount, root, path, false);
            }
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            // Reported below, like any other URL that names nothing.
        }
        throw new FileNotFoundException("cv:" + path + " is not one of classvault's JARs");
    }

    /** The entry or directory with this name, or null. */
    Resource entry(String name, boolean versioned) throws IOException {
        try {
            return Native.entry(mount, root, name, versioned);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** The entry that a URL names. Spring appends names to URLs without escaping them. */
    Resource resolve(String text, boolean versioned) throws IOException {
        String name = unescape(text);
        Resource found = entry(name, versioned);
        if (found == null && !name.equals(text)) {
            found = entry(text, versioned);
        }
        if (found == null) {
            throw new FileNotFoundException("JAR entry " + name + " not found in " + name());
        }
        return found;
    }

    /** Undoes percent escapes, if that is what they all are. A plus stays a plus. */
    static String unescape(String text) {
        if (text.indexOf('%') < 0) {
            return text;
        }
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), "UTF-8");
        } catch (IllegalArgumentException | UnsupportedEncodingException notEscaped) {
            return text;
        }
    }
}
