package dev.classvault.internal;

import java.lang.ref.SoftReference;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Where one of the JDK's loaders remembers what its modules have under a name. It would search them
 * all for each new name, so this answers at once for those that the JDK's image does not have.
 */
final class ModuleResourceCache extends ConcurrentHashMap<String, List<URL>> {
    private static final long serialVersionUID = 1;

    /** The form in which the loader holds it. */
    final transient SoftReference<ModuleResourceCache> reference = new SoftReference<>(this);

    @Override
    public List<URL> get(Object name) {
        return imageMayHave((String) name) ? super.get(name) : Collections.emptyList();
    }

    private static native boolean imageMayHave(String name);
}
