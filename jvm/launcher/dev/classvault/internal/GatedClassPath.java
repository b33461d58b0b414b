package dev.classvault.internal;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.security.CodeSigner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import jdk.internal.loader.URLClassPath;

/**
 * The class path of the JDK's own application loader. The application's roots come first, and the
 * superclass serves the JARs that agents append.
 *
 * <p>The superclass's constructors differ among JDKs, so Rust makes the object. The build derives
 * JDK 8's version of this class, where the superclass lies in another package.
 */
final class GatedClassPath extends URLClassPath {
    private GatedRoots roots;
    private List<URL> listed;
    private volatile boolean isExtended;

    /** Takes over from the JDK's class path, whose first entries only held the place. */
    void replace(URLClassPath earlier, int placeholders, GatedRoots own, boolean[] isListed) {
        roots = own;
        listed = new ArrayList<>();
        for (int root = 0; root < isListed.length; root++) {
            if (isListed[root]) {
                listed.add(own.mount.roots[root]);
            }
        }
        URL[] urls = earlier.getURLs();
        for (int i = placeholders; i < urls.length; i++) {
            addURL(urls[i]);
        }
    }

    @Override
    public void addURL(URL url) {
        if (url != null && roots.indexOf(url) < 0) {
            super.addURL(url);
            isExtended = true;
        }
    }

    @Override
    public URL[] getURLs() {
        List<URL> urls = new ArrayList<>(listed);
        Collections.addAll(urls, super.getURLs());
        return urls.toArray(new URL[0]);
    }

    /** The JDK's loaders call this only for classes. */
    @Override
    public jdk.internal.loader.Resource getResource(String path) {
        ClassFile own = admit(path);
        return own != null || !isExtended ? own : appended(path, super.getResource(path));
    }

    @Override
    public jdk.internal.loader.Resource getResource(String path, boolean check) {
        ClassFile own = admit(path);
        return own != null || !isExtended ? own : appended(path, super.getResource(path, check));
    }

    private ClassFile admit(String path) {
        int[] domain = new int[1];
        byte[] bytes = roots.admit(path, domain);
        return bytes == null ? null : new ClassFile(path, bytes, roots.domain(domain[0]));
    }

    private jdk.internal.loader.Resource appended(String path, jdk.internal.loader.Resource found) {
        if (found != null) {
            roots.checkAppended(path);
        }
        return found;
    }

    @Override
    public URL findResource(String name) {
        List<URL> own = roots.find(name, 1);
        return !own.isEmpty() ? own.get(0) : isExtended ? super.findResource(name) : null;
    }

    @Override
    public URL findResource(String name, boolean check) {
        List<URL> own = roots.find(name, 1);
        return !own.isEmpty() ? own.get(0) : isExtended ? super.findResource(name, check) : null;
    }

    @Override
    public Enumeration<URL> findResources(String name) {
        return all(name, isExtended ? super.findResources(name) : null);
    }

    @Override
    public Enumeration<URL> findResources(String name, boolean check) {
        return all(name, isExtended ? super.findResources(name, check) : null);
    }

    private Enumeration<URL> all(String name, Enumeration<URL> appended) {
        List<URL> urls = roots.find(name, Integer.MAX_VALUE);
        if (appended != null) {
            urls.addAll(Collections.list(appended));
        }
        return Collections.enumeration(urls);
    }

    /** A class that has passed the gate. It has no manifest, since its package is defined. */
    private static final class ClassFile extends jdk.internal.loader.Resource {
        private final String path;
        private final byte[] bytes;
        private final GatedRoots.DomainKey domain;

        ClassFile(String path, byte[] bytes, GatedRoots.DomainKey domain) {
            this.path = path;
            this.bytes = bytes;
            this.domain = domain;
        }

        @Override
        public String getName() {
            return path;
        }

        @Override
        public URL getURL() {
            return domain.location;
        }

        @Override
        public URL getCodeSourceURL() {
            return domain.location;
        }

        @Override
        public CodeSigner[] getCodeSigners() {
            return domain.signers;
        }

        @Override
        public InputStream getInputStream() {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public int getContentLength() {
            return bytes.length;
        }

        @Override
        public byte[] getBytes() {
            return bytes;
        }

        @Override
        public ByteBuffer getByteBuffer() {
            return null;
        }
    }
}
