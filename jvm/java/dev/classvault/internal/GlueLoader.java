package dev.classvault.internal;

/**
 * Defines this package's classes on demand from the copies in the executable. The launcher puts
 * this one class in the boot loader, so it may name none of the others.
 */
final class GlueLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    GlueLoader() {
        super(null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> defined = defineEmbedded(name);
        if (defined == null) {
            throw new ClassNotFoundException(name);
        }
        return defined;
    }

    private native Class<?> defineEmbedded(String name);

    /** HotSpot lets only a class of the boot loader replace one of the JDK's native methods. */
    private void passFilesToChildren() {
        wrapForkAndExec();
    }

    private native void wrapForkAndExec();
}
