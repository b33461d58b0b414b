package dev.classvault.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.security.CodeSource;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceConfigurationError;

/**
 * A loader that takes the steps that Rust gives it, among the JDK, its parent, its peers and its
 * own roots. A step that is not negative is a peer's index. Collecting it frees its mount.
 */
public class RoutedLoader extends SourceLoader {
    private static final int JDK = -1;
    private static final int PARENT = -2;
    private static final int OWN = -3;

    /** The platform or extension loader. */
    private static final ClassLoader PLATFORM = outermost(getSystemClassLoader());

    static {
        registerAsParallelCapable();
    }

    static volatile boolean arePathsEnabled;

    private final long id;
    private final ClassLoader[] peers;

    /**
     * Makes the loader of a class path.
     *
     * @param parent the parent
     * @param mounted the class path
     * @param peers the loaders that it imports from
     * @throws MalformedURLException if the JDK has no handler for a root's URL
     */
    @SuppressWarnings("this-escape") // Only into a phantom reference, which nobody can read.
    protected RoutedLoader(ClassLoader parent, Mounted mounted, ClassLoader[] peers)
            throws MalformedURLException {
        super(parent, mounted.id, mounted.rootUrls);
        id = mounted.id;
        this.peers = peers;
        Reaper.watch(this, id);
    }

    /** Whoever has a URL may make a path of it. This is slow, so it waits until somebody has. */
    private static <T> T enablingPaths(T urls) {
        if (!arePathsEnabled && Native.hasRoomToSetUp()) {
            try {
                MountProvider.install();
                arePathsEnabled = true;
            } catch (ServiceConfigurationError e) {
                // Another provider failed, perhaps on a full heap. The URLs work all the same.
            }
        }
        return urls;
    }

    @Override
    public URL findResource(String name) {
        URL found = super.findResource(name);
        return found == null ? null : enablingPaths(found);
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        Enumeration<URL> found = super.findResources(name);
        return found.hasMoreElements() ? enablingPaths(found) : found;
    }

    @Override
    public URL[] getURLs() {
        return enablingPaths(super.getURLs());
    }

    @Override
    public URL getResource(String name) {
        for (int step : resourceSteps(id, name)) {
            URL found = step == OWN ? findResource(name) : orBoot(delegate(step)).getResource(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        // The JDK's are among the parent's too. The keys are text because URLs compare by address.
        Map<String, URL> all = new LinkedHashMap<>();
        for (int step : resourceSteps(id, name)) {
            Enumeration<URL> found =
                    step == OWN ? findResources(name) : orBoot(delegate(step)).getResources(name);
            for (URL url : Collections.list(found)) {
                all.putIfAbsent(url.toString(), url);
            }
        }
        return Collections.enumeration(all.values());
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        for (int step : resourceSteps(id, name)) {
            InputStream found =
                    step == OWN ? openOwn(name) : orBoot(delegate(step)).getResourceAsStream(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** A failure to read is never absence, which would let the next step supply the resource. */
    private InputStream openOwn(String name) {
        URL found = super.findResource(name);
        if (found == null) {
            return null;
        }
        try {
            URLConnection connection = found.openConnection();
            // The JDK's cache would keep a plain JAR open for good.
            connection.setUseCaches(false);
            return connection.getInputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Rust calls this for the JDK, the parent and the peers. */
    private Class<?> fromOther(int step, String name) {
        Class<?> found = classOrNull(delegate(step), name);
        return found != null && step == JDK && !isOfJdk(found) ? null : found;
    }

    private ClassLoader delegate(int step) {
        return step == JDK ? PLATFORM : step == PARENT ? parentLoader : peers[step];
    }

    /** The platform loader also answers for the application's own modules. */
    private static boolean isOfJdk(Class<?> found) {
        if (found.getClassLoader() == null || found.getClassLoader() == PLATFORM) {
            return true;
        }
        CodeSource source = found.getProtectionDomain().getCodeSource();
        return source != null && String.valueOf(source.getLocation()).startsWith("jrt:/jdk.");
    }

    /** An exception for absence costs more than defining a class, so the JDK's are spared it. */
    static Class<?> classOrNull(ClassLoader loader, String name) {
        ClassLoader sample = loader != null ? loader : PLATFORM;
        if (sample.getClass().getName().startsWith("jdk.internal.loader.ClassLoaders$")
                && System.getSecurityManager() == null) {
            return builtinClassOrNull(loader, name);
        }
        try {
            return load(loader, name);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    /** In place of null, gives a loader that finds the bootstrap loader's resources. */
    static ClassLoader orBoot(ClassLoader loader) {
        return loader != null ? loader : new URLClassLoader(new URL[0], null);
    }

    private static ClassLoader outermost(ClassLoader loader) {
        return loader.getParent() == null ? loader : outermost(loader.getParent());
    }

    private static native int[] resourceSteps(long mount, String name);

    /** Asks one of the loaders of JDK 9 and later, or with null the bootstrap loader. */
    private static native Class<?> builtinClassOrNull(ClassLoader loader, String name);
}
