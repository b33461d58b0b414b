package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.security.Permission;
import java.util.jar.JarFile;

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
        FileConnection connection = new FileConnection(url);
        return connection.file.isJar() ? new OfJar(connection) : connection;
    }

    /** The superclass's answer would make a loader permit the root's classes everything. */
    @Override
    public Permission getPermission() {
        return null;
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
            boolean isOurs = caller.startsWith(FileConnection.class.getName());
            if (!isOurs && !caller.equals("java.net.URL")) {
                return caller.contains(".protocol.jar.")
                        || caller.startsWith("org.springframework.boot.loader.");
            }
        }
        // A JVM can be told to keep no stack traces.
        return true;
    }

    /** Servers cast the connection of any class path element that is no file to this type. */
    private static final class OfJar extends JarURLConnection {
        private final FileConnection file;

        OfJar(FileConnection file) throws IOException {
            super(Mount.url("jar", "", file.getURL() + "!/", Handlers.JAR));
            this.file = file;
            url = file.getURL();
        }

        @Override
        public void connect() {
            connected = true;
        }

        @Override
        public JarFile getJarFile() throws IOException {
            return RootJarFile.of(Address.parse(url.getPath()), false);
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return file.getInputStream();
        }

        @Override
        public Permission getPermission() {
            return file.getPermission();
        }

        @Override
        public String getContentType() {
            return file.getContentType();
        }

        @Override
        public long getContentLengthLong() {
            return file.getContentLengthLong();
        }

        @Override
        public long getLastModified() {
            return file.getLastModified();
        }
    }
}
