package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;

/** A connection to a {@code cv:} URL: a file of the {@link MountFileSystem}, usually a JAR. */
final class FileConnection extends URLConnection {
    private final MountFile file;

    private FileConnection(URL url) throws IOException {
        super(url);
        file = MountFile.at(Address.unescape(url.getPath()));
        if (file == null) {
            throw new FileNotFoundException(url.toString());
        }
    }

    static URLConnection open(URL url) throws IOException {
        return new FileConnection(url);
    }

    @Override
    public void connect() {
        connected = true;
    }

    @Override
    public String getContentType() {
        return file.isJar() ? "application/java-archive" : guessContentTypeFromName(url.getPath());
    }

    @Override
    public long getContentLengthLong() {
        return file.size();
    }

    @Override
    public long getLastModified() {
        return file.lastModifiedTime().toMillis();
    }

    @Override
    public InputStream getInputStream() throws IOException {
        if (!Handlers.areInCharge() || isReadByAnotherHandler()) {
            throw new IOException(
                    url
                            + ": is withheld, because another party's handler of jar: URLs would"
                            + " copy it to disk; use the class loader's URLs as they are, and"
                            + " leave jar: to classvault's handler");
        }
        return file.open();
    }

    /** Whoever is in charge, a URL keeps the handler that it or its context was made with. */
    private static boolean isReadByAnotherHandler() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String caller = frame.getClassName();
            if (!caller.equals(FileConnection.class.getName()) && !caller.equals("java.net.URL")) {
                return caller.contains(".protocol.jar.")
                        || caller.startsWith("org.springframework.boot.loader.");
            }
        }
        // A JVM can be told to keep no stack traces.
        return true;
    }
}
