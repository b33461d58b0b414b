package dev.classvault.internal;

import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.util.Map;

/**
 * Installs the {@code cv} and {@code jar} handlers for the whole JVM, since frameworks rebuild URLs
 * from text, and the JDK's {@code jar} handler would copy a vault's plaintext to a temporary file.
 * The factory slot stays free, because Tomcat needs it.
 */
final class Handlers {
    static final String PACKAGE = "dev.classvault.internal";
    private static final String PROPERTY = "java.protocol.handler.pkgs";

    private static final URLStreamHandler CV = new dev.classvault.internal.cv.Handler();
    private static final URLStreamHandler JAR = new dev.classvault.internal.jar.Handler();
    /** A URL that carries the handler that was in charge of {@code jar} before ours. */
    static final URL FOREIGN;

    static {
        try {
            FOREIGN = new URL("jar", "", "file:/!/");
        } catch (MalformedURLException e) {
            throw new IllegalStateException("the JDK has no jar handler", e);
        }
        // The table serves at once, and the property after a new factory has cleared the table.
        Map<String, URLStreamHandler> table = Native.urlHandlers();
        table.put("cv", CV);
        table.put("jar", JAR);
        String others = System.getProperty(PROPERTY, "");
        System.setProperty(PROPERTY, others.isEmpty() ? PACKAGE : PACKAGE + "|" + others);
    }

    private Handlers() {}

    static URLStreamHandler cv() {
        return CV;
    }

    static URLStreamHandler jar() {
        return JAR;
    }
}
