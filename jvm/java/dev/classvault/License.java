package dev.classvault;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/** The terms of the licence that opened a vault, whose signature classvault has verified. */
public final class License {
    private static final String RESOURCE = "META-INF/classvault-license.properties";
    private static final String CLAIM = "claim.";

    private final Properties terms;

    private License(Properties terms) {
        this.terms = terms;
    }

    /**
     * Finds the licence of an application or plugin. This loads no native library.
     *
     * @param own one of its classes
     * @return its licence, or none if it was opened without one
     */
    public static Optional<License> of(Class<?> own) {
        ClassLoader loader = own.getClassLoader();
        // A plugin must not get its host's.
        URL url =
                loader instanceof URLClassLoader
                        ? ((URLClassLoader) loader).findResource(RESOURCE)
                        : loader == null ? null : loader.getResource(RESOURCE);
        if (url == null) {
            return Optional.empty();
        }
        try (InputStream input = url.openStream()) {
            Properties terms = new Properties();
            terms.load(input);
            return Optional.of(new License(terms));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Tells whom it is for.
     *
     * @return the ID of the customer's reader key
     */
    public String customer() {
        return terms.getProperty("customer");
    }

    /**
     * Tells when it was issued.
     *
     * @return the time
     */
    public Instant issued() {
        return Instant.parse(terms.getProperty("issued"));
    }

    /**
     * Tells when it ends. classvault does not stop an application that is running then.
     *
     * @return the time, or none if it never ends
     */
    public Optional<Instant> expires() {
        return Optional.ofNullable(terms.getProperty("expires")).map(Instant::parse);
    }

    /**
     * Gives what the publisher set with {@code classvault license --claim}.
     *
     * @return the values by their names
     */
    public Map<String, String> claims() {
        Map<String, String> claims = new TreeMap<>();
        for (String key : terms.stringPropertyNames()) {
            if (key.startsWith(CLAIM)) {
                claims.put(key.substring(CLAIM.length()), terms.getProperty(key));
            }
        }
        return Collections.unmodifiableMap(claims);
    }
}
