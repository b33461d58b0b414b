package attaching;

/** Has a native thread look for a class that nothing has loaded. */
public final class Main {
    static final class Unloaded {}

    private static native Class<?> findOnNativeThread();

    public static void main(String[] arguments) {
        System.load(new java.io.File("attaching.so").getAbsolutePath());
        Class<?> found = findOnNativeThread();
        System.out.println(found.getName() + " " + (found.getSigners() != null));
    }
}
