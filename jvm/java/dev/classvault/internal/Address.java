package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;

/** What {@code cv:/MOUNT-ROOT/NAME.jar} names. The name is only there for people and scanners. */
final class Address {
    final long mount;
    final int root;
    /** The path of the root's URL. */
    final String path;

    private Address(long mount, int root, String path) {
        this.mount = mount;
        this.root = root;
        this.path = path;
    }

    static Address parse(String path) throws FileNotFoundException {
        int dash = path.indexOf('-');
        int slash = path.indexOf('/', dash);
        try {
            long mount = Long.parseLong(path.substring(1, dash));
            int root = Integer.parseInt(path.substring(dash + 1, slash));
            if (path.endsWith(".jar") && path.lastIndexOf('/') == slash) {
                return new Address(mount, root, path);
            }
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            // Reported below, like any other URL that names nothing.
        }
        throw new FileNotFoundException("cv:" + path + " is not one of classvault's JARs");
    }

    /** The entry that a URL names after its {@code !/}. */
    Resource resolve(String text) throws IOException {
        try {
            Resource found = Native.resolve(mount, root, text);
            if (found == null) {
                throw new FileNotFoundException("JAR entry " + text + " not found in " + path);
            }
            return found;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
