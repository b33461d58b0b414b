package dev.classvault.internal;

import dev.classvault.shared.Copy;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.ProtectionDomain;
import java.util.Map;

/**
 * Work that a security manager would forbid the application, and that the JDK's loaders do for it
 * too. Without a manager nobody comes here, since the first lambda slows a start.
 */
final class Privileged {
    private Privileged() {}

    static <T> T run(PrivilegedExceptionAction<T> work) throws IOException {
        try {
            return AccessController.doPrivileged(work);
        } catch (PrivilegedActionException e) {
            throw (IOException) e.getCause();
        }
    }

    static URL url(String protocol, String host, String file, URLStreamHandler handler)
            throws MalformedURLException {
        try {
            return run(() -> new URL(protocol, host, -1, file, handler));
        } catch (IOException e) {
            throw (MalformedURLException) e;
        }
    }

    static void installHandlers(Map<String, URLStreamHandler> table) {
        AccessController.doPrivileged(
                (PrivilegedAction<Void>)
                        () -> {
                            Copy.installHandlers(table);
                            return null;
                        });
    }

    static ProtectionDomain domainOf(Class<?> type) {
        return AccessController.doPrivileged(
                (PrivilegedAction<ProtectionDomain>) type::getProtectionDomain);
    }

    static Class<?> bootClass(String name) throws ClassNotFoundException {
        try {
            return AccessController.doPrivileged(
                    (PrivilegedExceptionAction<Class<?>>) () -> Class.forName(name, false, null));
        } catch (PrivilegedActionException e) {
            throw (ClassNotFoundException) e.getCause();
        }
    }
}
