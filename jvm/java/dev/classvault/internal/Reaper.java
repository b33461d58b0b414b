package dev.classvault.internal;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.HashMap;
import java.util.Map;

/**
 * Frees the mounts of loaders that have been collected. Until then their classes may still run and
 * need more. Its thread ends with the last loader, so that it does not hold this library.
 */
final class Reaper extends Thread {
    private static final ReferenceQueue<ClassLoader> COLLECTED = new ReferenceQueue<>();
    private static final Map<Reference<ClassLoader>, Long> MOUNTS = new HashMap<>();

    private Reaper() {
        super("classvault-reaper");
    }

    static synchronized void watch(ClassLoader loader, long mount) {
        if (MOUNTS.isEmpty()) {
            Thread reaper = new Reaper();
            reaper.setDaemon(true);
            reaper.setContextClassLoader(null);
            reaper.start();
        }
        MOUNTS.put(new PhantomReference<>(loader, COLLECTED), mount);
    }

    @Override
    public void run() {
        for (boolean more = true; more; ) {
            try {
                more = free(COLLECTED.remove());
            } catch (InterruptedException e) {
                // Containers interrupt the threads that they find. The mounts still need freeing.
            }
        }
    }

    /** Tells whether any are left. */
    private static synchronized boolean free(Reference<?> collected) {
        Native.unmount(MOUNTS.remove(collected));
        return !MOUNTS.isEmpty();
    }
}
