package limits;

import java.io.File;
import java.lang.reflect.Field;
import java.net.JarURLConnection;
import java.net.URL;

/** Meets the process's limits and guards. */
public final class Main {
    private Main() {}

    /** Does what its argument says. */
    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("crash")) {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe.getMethod("putAddress", long.class, long.class).invoke(instance.get(null), 0, 0);
        } else if (arguments[0].equals("wait")) {
            System.out.println("ready");
            System.in.read();
        } else if (arguments[0].equals("small")) {
            // The JVM rounds this up to the smallest stack that it allows.
            new Thread(null, () -> System.out.println(new Late().getClass()), "small", 1).start();
        } else if (arguments[0].equals("refused")) {
            try {
                Class.forName("java.evil.A");
            } catch (SecurityException e) {
                boolean keepsCause = arguments[1].equals("cause");
                throw keepsCause ? new Error("reworded", e) : new Error(e.getMessage());
            }
        } else {
            guarded();
        }
    }

    private static void guarded() throws Exception {
        System.out.println(new Late().getClass().getName());
        URL url = Main.class.getResource("Main.class");
        System.out.println(url.openStream().read());
        System.out.println(Main.class.getResourceAsStream("Main.class").read());
        System.out.println(((JarURLConnection) url.openConnection()).getJarFile().size() > 0);
        try {
            System.out.println(new File("manifest").exists());
        } catch (SecurityException e) {
            System.out.println("denied");
        }
        System.exit(0);
    }

    private static final class Late {}
}
