package dev.classvault.shared.jar;

import dev.classvault.shared.Copy;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/**
 * Handles {@code jar:cv:} URLs, which the JDK's handler would copy to a temporary file, and those
 * of JARs that only appear as files. It leaves other {@code jar:} URLs to the handler that was
 * there before. The JDK finds it by this package's and this class's names.
 */
public final class Handler extends URLStreamHandler {
    /** A URL that carries the earlier handler, which other URLs inherit from their context. */
    private static final URL EARLIER;

    static {
        try {
            EARLIER = new URL("jar", "", "file:/!/");
        } catch (MalformedURLException e) {
            throw new IllegalStateException("the JDK has no jar handler", e);
        }
    }

    /** Makes a handler. */
    public Handler() {}

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        if (isOurs(url)) {
            return Copy.of(url.getFile().substring("cv:".length())).open(url);
        }
        Copy owner = Copy.ofFile(url.getFile());
        return owner != null ? owner.open(url) : withEarlierHandler(url).openConnection();
    }

    @Override
    protected void parseURL(URL url, String spec, int start, int limit) {
        String file = simpleFile(url.getFile(), spec, start, limit);
        String ref = url.getRef();
        if (file == null) {
            try {
                URL context = url.getFile() == null ? EARLIER : withEarlierHandler(url);
                URL parsed = new URL(context, spec);
                file = parsed.getFile();
                ref = parsed.getRef();
            } catch (MalformedURLException e) {
                // The URL constructor makes it a MalformedURLException again.
                throw new IllegalArgumentException(e.getMessage(), e);
            }
        }
        if (start > 0 && file.startsWith("cv:") && isForXmlAccessCheck()) {
            file = "file:".concat(file.substring("cv:".length()));
        }
        int mark = file.lastIndexOf('?');
        String path = mark < 0 ? file : file.substring(0, mark);
        setURL(url, "jar", "", -1, "", null, path, mark < 0 ? null : file.substring(mark + 1), ref);
    }

    /**
     * JAXP parses a URL only to compare its protocol with those that a program allows. A resource
     * of the class path is as local as a file, and so counts as one there.
     */
    private static boolean isForXmlAccessCheck() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String caller = frame.getClassName();
            if (!caller.equals(Handler.class.getName()) && !caller.equals("java.net.URL")) {
                return caller.endsWith(".SecuritySupport")
                        && frame.getMethodName().equals("checkAccess");
            }
        }
        return false;
    }

    /** Scanners make thousands of our URLs, whole or by appending a name. Null for other cases. */
    private static String simpleFile(String context, String spec, int start, int limit) {
        String text = spec.substring(start, limit);
        if (start > 0) {
            boolean isOurs = text.startsWith("cv:/") && text.contains("!/");
            return isOurs || (Copy.ofFile(text) != null && !text.contains("/.")) ? text : null;
        }
        boolean isName =
                !text.isEmpty() && text.charAt(0) != '/' && !text.concat("/").contains("./");
        if (isName
                && context != null
                && (context.startsWith("cv:") || Copy.ofFile(context) != null)) {
            return context.substring(0, context.lastIndexOf('/') + 1).concat(text);
        }
        return null;
    }

    @Override
    protected boolean sameFile(URL a, URL b) {
        if (isOurs(a)) {
            return b.getProtocol().equals("jar") && a.getFile().equals(b.getFile());
        }
        try {
            return withEarlierHandler(a).sameFile(b);
        } catch (MalformedURLException e) {
            return super.sameFile(a, b);
        }
    }

    @Override
    protected int hashCode(URL url) {
        try {
            return isOurs(url) ? url.getFile().hashCode() : withEarlierHandler(url).hashCode();
        } catch (MalformedURLException e) {
            return super.hashCode(url);
        }
    }

    private static boolean isOurs(URL url) {
        return url.getFile().startsWith("cv:");
    }

    private static URL withEarlierHandler(URL url) throws MalformedURLException {
        return new URL(EARLIER, url.toExternalForm());
    }
}
