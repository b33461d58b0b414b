package dev.classvault.internal;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;

/** The launcher's {@link MountProvider}, which {@code ServiceLoader} finds when NIO first asks. */
public final class ProviderService extends MountProvider {
    static final String NAME = "dev.classvault.internal.ProviderService";
    static final String FILE = "META-INF/services/java.nio.file.spi.FileSystemProvider";

    /** Makes a provider. */
    public ProviderService() {}

    /** The URL of a service file that names this class. */
    static URL serviceFile() throws MalformedURLException {
        return Mount.url("cv", null, "/" + FILE, new Handler());
    }

    private static final class Handler extends URLStreamHandler {
        @Override
        protected URLConnection openConnection(URL file) {
            return new URLConnection(file) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() {
                    return new ByteArrayInputStream(NAME.getBytes(StandardCharsets.UTF_8));
                }
            };
        }
    }
}
