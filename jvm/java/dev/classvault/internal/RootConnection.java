package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;

/** A connection to a {@code cv:} URL, which streams a root as a JAR. */
public final class RootConnection extends URLConnection {
    private final Address address;

    private RootConnection(URL url) throws IOException {
        super(url);
        address = Address.parse(url.getPath());
    }

    /**
     * Opens a connection.
     *
     * @param url a {@code cv:} URL
     * @return the connection
     * @throws IOException if the URL is not of that form
     */
    public static URLConnection open(URL url) throws IOException {
        return new RootConnection(url);
    }

    @Override
    public void connect() {
        connected = true;
    }

    @Override
    public String getContentType() {
        return "application/java-archive";
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new NativeStream(address.mount, address.root, null, 0);
    }
}
