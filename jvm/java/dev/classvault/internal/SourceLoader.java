package dev.classvault.internal;

import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.Permission;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/**
 * A loader whose classes and resources come from Rust. It is a {@link URLClassLoader} because
 * frameworks find what to scan through {@link #getURLs}.
 */
public class SourceLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    /** A security manager may forbid {@link #getParent} while the application is on the stack. */
    final ClassLoader parentLoader;

    private final Mount mount;
    private volatile ProtectionDomain[] domains = new ProtectionDomain[0];
    /** Whether the application has added URLs, which the superclass serves after our roots. */
    private volatile boolean extended;

    SourceLoader(ClassLoader parent, long id, String[] rootUrls) throws MalformedURLException {
        super(new URL[0], parent);
        parentLoader = parent;
        mount = new Mount(id, rootUrls);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            if (found == null) {
                found = Native.loadClass(mount.id, this, name);
            }
            return found != null ? found : findAdded(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = Native.findClass(mount.id, this, name);
        return found != null ? found : findAdded(name);
    }

    private Class<?> findAdded(String name) throws ClassNotFoundException {
        if (extended) {
            return super.findClass(name);
        }
        throw new ClassNotFoundException(name);
    }

    @Override
    public URL findResource(String name) {
        Resource found = first(name);
        return found != null ? mount.urlOf(found) : extended ? super.findResource(name) : null;
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Resource found : Native.findResources(mount.id, name, Integer.MAX_VALUE)) {
            urls.add(mount.urlOf(found));
        }
        if (extended) {
            urls.addAll(Collections.list(super.findResources(name)));
        }
        return Collections.enumeration(urls);
    }

    private Resource first(String name) {
        Resource[] found = Native.findResources(mount.id, name, 1);
        return found.length == 0 ? null : found[0];
    }

    @Override
    public URL[] getURLs() {
        List<URL> urls = new ArrayList<>(Arrays.asList(mount.roots));
        Collections.addAll(urls, super.getURLs());
        return urls.toArray(new URL[0]);
    }

    @Override
    protected void addURL(URL url) {
        super.addURL(url);
        extended = true;
    }

    @Override
    public void close() throws IOException {
        Native.unmount(mount.id);
        super.close();
    }

    /** Asks a loader, or with null the bootstrap loader. */
    static Class<?> load(ClassLoader loader, String name) throws ClassNotFoundException {
        if (loader != null) {
            return loader.loadClass(name);
        }
        return System.getSecurityManager() == null
                ? Class.forName(name, false, null)
                : Privileged.bootClass(name);
    }

    /** Adds what this loader permits any class from a root. */
    void addUsualPermissions(Permissions permissions, CodeSource source) {
        // Reading its own JAR or directory. For any other URL, the superclass could permit all.
        if (System.getSecurityManager() != null
                && source.getLocation().getProtocol().equals("file")) {
            for (Permission usual : Collections.list(super.getPermissions(source).elements())) {
                permissions.add(usual);
            }
        }
    }

    // Rust calls the rest.

    private Class<?> define(String name, ByteBuffer bytes, int domain) {
        return defineClass(name, bytes, domains[domain]);
    }

    private void addDomain(int index, int root, CodeSigner[] signers, String[] permissions) {
        CodeSource source = new CodeSource(mount.roots[root], signers);
        Permissions granted = Grants.of(permissions, parentLoader);
        addUsualPermissions(granted, source);
        ProtectionDomain domain = new ProtectionDomain(source, granted, this, null);
        synchronized (mount) {
            ProtectionDomain[] grown = Arrays.copyOf(domains, Math.max(domains.length, index + 1));
            if (grown[index] == null) {
                grown[index] = domain;
            }
            domains = grown;
        }
    }

    private void addPackage(String name, String[] about, int sealingRoot) {
        URL seal = sealingRoot < 0 ? null : mount.roots[sealingRoot];
        try {
            definePackage(name, about[0], about[1], about[2], about[3], about[4], about[5], seal);
        } catch (IllegalArgumentException definedMeanwhile) {
            // By another thread, or for a generated class. Rust has compared the seals.
        }
    }
}
