package dev.classvault.internal;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.Permission;
import java.security.PermissionCollection;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A class path or a module whose classes pass the gate before the JDK's loader defines them. */
final class GatedRoots {
    /** What the JDK's loader looks a protection domain up by. */
    static final class DomainKey {
        final URL location;
        final CodeSigner[] signers;

        DomainKey(URL location, CodeSigner[] signers) {
            this.location = location;
            this.signers = signers;
        }
    }

    final Mount mount;
    private final ClassLoader loader;
    /** A security manager may forbid {@code getParent} while the application is on the stack. */
    private final ClassLoader parent;

    private final boolean isModule;
    /**
     * For each root whose classes the JDK also defines by itself, the URL that it knows it by. It
     * gives those no signers, so their domain is corrected, and serves all of the root's classes.
     */
    private final URL[] aliases;

    private volatile DomainKey[] domains = new DomainKey[0];

    GatedRoots(ClassLoader loader, long id, String[] rootUrls, boolean isModule)
            throws MalformedURLException {
        this.loader = loader;
        parent = loader.getParent();
        this.isModule = isModule;
        mount = new Mount(id, rootUrls);
        aliases = new URL[rootUrls.length];
    }

    /**
     * Says whether this is the module that the JDK found at a URL. That is escaped in another way
     * than ours, and may be the JAR that a start-up archive knows the module by.
     */
    boolean claim(Object reference, URL url) {
        String path = Address.unescape(url.getPath());
        if (aliases[0] != null && Address.unescape(aliases[0].getPath()).equals(path)) {
            relocate(reference, URI.create("file://".concat(mount.roots[0].getPath())));
        } else if (indexOf(url) != 0) {
            return false;
        }
        aliases[0] = url;
        return true;
    }

    /** The class file at a path, or null. The number of its domain goes into the array. */
    byte[] admit(String path, int[] domain) {
        return admit(mount.id, path, domain);
    }

    DomainKey domain(int number) {
        return domains[number];
    }

    void checkAppended(String path) {
        checkOutsider(mount.id, path, false);
    }

    /** Refuses a class without signers that a program defines in a package that has some. */
    void checkGenerated(String packageName) {
        checkOutsider(mount.id, packageName.replace('.', '/').concat("/"), true);
    }

    List<URL> find(String name, int most) {
        Resource[] found =
                name.isEmpty() && !isModule
                        ? topFolders()
                        : Native.findResources(mount.id, name, most);
        List<URL> urls = new ArrayList<>(found.length);
        for (Resource resource : found) {
            urls.add(mount.urlOf(resource));
        }
        return urls;
    }

    int indexOf(URL file) {
        String path = Address.unescape(file.getPath());
        for (int root = 0; root < mount.roots.length; root++) {
            if (Address.unescape(mount.roots[root].getPath()).equals(path)) {
                return root;
            }
        }
        return -1;
    }

    // Rust calls what follows.

    /** Takes for each root the URL of the JAR that a start-up archive knows it by, or null. */
    private void adoptArchived(String[] jars) throws MalformedURLException {
        Object[] domain = archivedDomain();
        for (int root = 0; root < jars.length; root++) {
            if (jars[root] != null) {
                aliases[root] = new URL("file", "", jars[root]);
                keyOf(root, (CodeSigner[]) domain[0], (String[]) domain[1]);
            }
        }
    }

    /** Gives the JDK's domain its source and the policy's permissions, and says what finds it. */
    private DomainKey keyOf(int root, CodeSigner[] signers, String[] permissions) {
        URL alias = aliases[root];
        DomainKey key =
                alias != null
                        ? new DomainKey(alias, null)
                        : new DomainKey(mount.roots[root], signers);
        CodeSource source = new CodeSource(mount.roots[root], signers);
        PermissionCollection granted = Grants.of(permissions, parent);
        if (System.getSecurityManager() != null) {
            for (Permission usual : Collections.list(usualPermissions(loader, source).elements())) {
                granted.add(usual);
            }
        }
        granted.setReadOnly();
        correct(domainOf(loader, new CodeSource(key.location, key.signers)), source, granted);
        return key;
    }

    private void addDomain(int index, int root, CodeSigner[] signers, String[] permissions) {
        DomainKey key = keyOf(root, signers, permissions);
        synchronized (this) {
            DomainKey[] grown = Arrays.copyOf(domains, Math.max(domains.length, index + 1));
            grown[index] = key;
            domains = grown;
        }
    }

    private void addPackage(String name, String[] about, int sealingRoot) {
        if (isModule) {
            return;
        }
        URL seal = null;
        if (sealingRoot >= 0) {
            seal = aliases[sealingRoot] != null ? aliases[sealingRoot] : mount.roots[sealingRoot];
        }
        try {
            definePackage(loader, name, about, seal);
        } catch (IllegalArgumentException definedMeanwhile) {
            // By another thread, or for a generated class. Rust has compared the seals.
        }
    }

    private native byte[] admit(long id, String path, int[] domain);

    private static native void checkOutsider(long id, String path, boolean isGenerated);

    /** The signers and permissions of the start-up archive's classes. */
    private static native Object[] archivedDomain();

    /** What the empty name finds on the class path. */
    private static native Resource[] topFolders();

    // The rest reach what is not public in the JDK.

    private static native ProtectionDomain domainOf(ClassLoader loader, CodeSource source);

    private static native PermissionCollection usualPermissions(
            ClassLoader loader, CodeSource source);

    private static native void correct(
            ProtectionDomain domain, CodeSource source, PermissionCollection permissions);

    private static native void relocate(Object module, URI location);

    private static native void definePackage(
            ClassLoader loader, String name, String[] about, URL seal);
}
