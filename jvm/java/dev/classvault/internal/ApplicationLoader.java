package dev.classvault.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.Permissions;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The launcher's system loader. The JVM gives agents' JARs to the JDK's application loader, and as
 * under {@code java}, what those hold comes after the application.
 */
final class ApplicationLoader extends SourceLoader {
    static {
        registerAsParallelCapable();
    }

    /** The JDK's application loader, which since JDK 9 has modules and so must be the parent. */
    private final ClassLoader agents;

    ApplicationLoader(ClassLoader agents, boolean isParent, long id, String[] rootUrls)
            throws MalformedURLException {
        super(isParent ? agents : agents.getParent(), id, rootUrls);
        this.agents = agents;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals(ProviderService.NAME)) {
            return Class.forName(name);
        }
        try {
            return super.loadClass(name, resolve);
        } catch (ClassNotFoundException e) {
            if (agents == parentLoader) {
                throw e;
            }
            return agents.loadClass(name);
        }
    }

    @Override
    void addUsualPermissions(Permissions permissions, CodeSource source) {
        super.addUsualPermissions(permissions, source);
        if (System.getSecurityManager() != null) {
            permissions.add(new RuntimePermission("exitVM"));
        }
    }

    @Override
    public URL getResource(String name) {
        URL inherited = parentMayHave(name) ? agents.getResource(name) : null;
        if (inherited == null) {
            return findResource(name);
        }
        if (inherited.getProtocol().equals("jrt")) {
            return inherited;
        }
        try {
            return getResources(name).nextElement();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> urls =
                parentMayHave(name)
                        ? Collections.list(agents.getResources(name))
                        : Collections.emptyList();
        List<URL> own = Collections.list(findResources(name));
        if (name.equals(ProviderService.FILE)) {
            own.add(ProviderService.serviceFile());
        }
        if (urls.isEmpty()) {
            return Collections.enumeration(own);
        }
        // The JDK's application loader gives those of its modules, and then those of agents.
        Enumeration<URL> ofAgents =
                agents instanceof URLClassLoader
                        ? ((URLClassLoader) agents).findResources(name)
                        : Native.findOnClassPath(agents, name);
        urls.addAll(urls.size() - Collections.list(ofAgents).size(), own);
        // The JAR of an agent that was given at the start is also one of our roots.
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < urls.size(); i++) {
            if (!seen.add(urls.get(i).toString())) {
                urls.remove(i--);
            }
        }
        return Collections.enumeration(urls);
    }
}
