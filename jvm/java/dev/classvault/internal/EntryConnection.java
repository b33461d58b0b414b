package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.security.Permission;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A connection to the {@code jar:} URL of a root or of one of its entries. */
final class EntryConnection extends JarURLConnection {
    private final Address address;
    /** What follows the {@code !/}; empty for the JAR itself. */
    private final String text;
    /** As in the JDK, {@code #runtime} asks for a multi-release JAR's entries for this JVM. */
    private final boolean versioned;

    private Resource resource;

    /** The superclass gets only the JAR's URL, because it refuses names that are not escaped. */
    private EntryConnection(URL url, URL jarUrl, String text) throws IOException {
        super(jarUrl);
        this.url = url;
        this.text = text;
        address = Handlers.addressOf(getJarFileURL());
        versioned = "runtime".equals(url.getRef());
    }

    static URLConnection open(URL url) throws IOException {
        String file = url.getFile();
        int end = Math.min(file.indexOf("!/") + 2, file.length());
        URL jarUrl = Mount.url("jar", "", file.substring(0, end), Handlers.JAR);
        return new EntryConnection(url, jarUrl, file.substring(end));
    }

    @Override
    public void connect() throws IOException {
        if (resource == null && !text.isEmpty()) {
            resource = address.resolve(text, versioned);
        }
        connected = true;
    }

    /** The entry, or null for the JAR itself or where the methods below may not throw. */
    private Resource resourceIfAny() {
        try {
            connect();
        } catch (IOException e) {
            // Reading reports it.
        }
        return resource;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        connect();
        if (resource == null) {
            return new NativeStream(address.mount, address.root, null);
        }
        try {
            return NativeStream.open(address.mount, resource);
        } catch (IOException e) {
            if (isForGetResourceAsStream(e)) {
                throw new UncheckedIOException(e.getMessage(), e);
            }
            throw e;
        }
    }

    /** In the JDK's loaders, that method would turn a failure to read into absence. */
    private static boolean isForGetResourceAsStream(IOException failure) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            String caller = frame.getClassName();
            if (!caller.startsWith("dev.classvault.") && !caller.equals("java.net.URL")) {
                return frame.getMethodName().equals("getResourceAsStream");
            }
        }
        return false;
    }

    /** Whoever has the URL of a class path's entry may read it. */
    @Override
    public Permission getPermission() {
        return null;
    }

    @Override
    public JarFile getJarFile() throws IOException {
        connect();
        return RootJarFile.of(address, versioned);
    }

    @Override
    public String getEntryName() {
        if (resourceIfAny() == null) {
            return text.isEmpty() ? null : text;
        }
        // As in the JDK, it is the name in the URL, which for a directory may lack the slash.
        boolean trim = resource.isDirectory() && !text.endsWith("/");
        return trim ? resource.path.substring(0, resource.path.length() - 1) : resource.path;
    }

    @Override
    public JarEntry getJarEntry() throws IOException {
        connect();
        return resource == null ? null : new RootJarEntry(address, resource.path, resource);
    }

    @Override
    public long getContentLengthLong() {
        return resourceIfAny() == null ? -1 : resource.size;
    }

    @Override
    public long getLastModified() {
        return resourceIfAny() == null ? 0 : resource.time();
    }

    @Override
    public String getContentType() {
        if (text.isEmpty()) {
            return "x-java/jar";
        }
        String type = null;
        try (InputStream input = getInputStream()) {
            type = guessContentTypeFromStream(input);
        } catch (IOException e) {
            // Reading reports it.
        }
        type = type != null ? type : guessContentTypeFromName(getEntryName());
        return type != null ? type : "content/unknown";
    }
}
