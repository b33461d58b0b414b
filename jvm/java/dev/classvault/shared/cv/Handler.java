package dev.classvault.shared.cv;

import dev.classvault.shared.Copy;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/** Handles {@code cv:} URLs. The JDK finds it by this package's and this class's names. */
public final class Handler extends URLStreamHandler {
    /** Makes a handler. */
    public Handler() {}

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        return Copy.of(url.getPath()).open(url);
    }

    /** The JDK asks for this for every class, and the general form is slow. */
    @Override
    protected String toExternalForm(URL url) {
        boolean isBare = url.getAuthority() == null && url.getRef() == null;
        return isBare ? "cv:".concat(url.getFile()) : super.toExternalForm(url);
    }
}
