package dev.classvault.internal;

import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.security.CodeSource;
import java.security.Permissions;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** The launcher's system loader where members cannot be files, and so have {@code cv:} URLs. */
final class ApplicationLoader extends RoutedLoader {
    static {
        registerAsParallelCapable();
    }

    ApplicationLoader(ClassLoader jdks, long id, String[] rootUrls) throws MalformedURLException {
        super(jdks, new Mounted(id, rootUrls), new ClassLoader[0]);
        // NIO finds the provider through this loader, when it first needs one.
        arePathsEnabled = true;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean isProvider = name.equals(ProviderService.NAME);
        return isProvider ? Class.forName(name) : super.loadClass(name, resolve);
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        List<URL> urls = Collections.list(super.findResources(name));
        if (name.equals(ProviderService.FILE)) {
            urls.add(ProviderService.serviceFile());
        }
        return Collections.enumeration(urls);
    }

    @Override
    void addUsualPermissions(Permissions permissions, CodeSource source) {
        super.addUsualPermissions(permissions, source);
        if (System.getSecurityManager() != null) {
            permissions.add(new RuntimePermission("exitVM"));
        }
    }
}
