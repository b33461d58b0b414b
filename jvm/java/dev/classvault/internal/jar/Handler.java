package dev.classvault.internal.jar;

import dev.classvault.internal.EntryConnection;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/**
 * Opens {@code jar:cv:} URLs, and leaves all else about {@code jar:} URLs to the handler that was
 * there before. The JDK finds it by this package's and this class's names.
 */
public final class Handler extends URLStreamHandler {
    /** Makes a handler. */
    public Handler() {}

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        if (url.getFile().startsWith("cv:")) {
            return EntryConnection.open(url);
        }
        return foreign(url).openConnection();
    }

    @Override
    protected void parseURL(URL url, String spec, int start, int limit) {
        try {
            URL context = url.getFile() == null ? EntryConnection.foreignUrl() : foreign(url);
            URL parsed = new URL(context, spec);
            setURL(url, "jar", "", -1, "", null, parsed.getPath(), parsed.getQuery(), parsed.getRef());
        } catch (MalformedURLException e) {
            // The URL constructor makes it a MalformedURLException again.
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Override
    protected boolean sameFile(URL a, URL b) {
        try {
            return foreign(a).sameFile(b);
        } catch (MalformedURLException e) {
            return super.sameFile(a, b);
        }
    }

    @Override
    protected int hashCode(URL url) {
        try {
            return foreign(url).hashCode();
        } catch (MalformedURLException e) {
            return super.hashCode(url);
        }
    }

    /** The same URL with the earlier handler, which a URL inherits from its context. */
    private static URL foreign(URL url) throws MalformedURLException {
        return new URL(EntryConnection.foreignUrl(), url.toExternalForm());
    }
}
