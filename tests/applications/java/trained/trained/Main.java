package trained;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.jar.JarInputStream;

/** Says where its classes come from, and who signed them. */
public final class Main {
    private Main() {}

    /** Has the JVM show it each class from now on. */
    public static void agentmain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(
                new ClassFileTransformer() {
                    @Override
                    public byte[] transform(
                            ClassLoader l, String n, Class<?> c, ProtectionDomain d, byte[] bytes) {
                        return null;
                    }
                });
    }

    /** Fails, hangs, leaves a child, waits for a line or ends abruptly, as its first argument says. */
    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("fail")) {
            System.exit(7);
        } else if (arguments[0].equals("hang")) {
            if (arguments.length > 1) {
                System.out.println(ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
            }
            Thread.sleep(Long.MAX_VALUE);
        } else if (arguments[0].equals("spawn")) {
            new ProcessBuilder("sh", "-c", "sleep 600 & echo $! >child").start().waitFor();
        } else if (arguments[0].equals("wait")) {
            System.out.println("ready");
            System.in.read();
        }
        URL jar = Main.class.getProtectionDomain().getCodeSource().getLocation();
        try (JarInputStream entries = new JarInputStream(jar.openStream())) {
            while (entries.getNextEntry() != null) {
                entries.closeEntry();
            }
        }
        System.out.println(Main.class.getResource("/settings.txt").getProtocol());
        describe(Main.class);
        describe(Class.forName("trained.Main$Seen", false, Main.class.getClassLoader()));
        if (arguments[0].equals("halt")) {
            Runtime.getRuntime().halt(0);
        } else if (arguments[0].equals("exit")) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> describe(Main.class)));
            System.exit(0);
        } else if (!arguments[0].equals("train")) {
            describe(Class.forName("trained.Main$Unseen"));
        }
    }

    private static void describe(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        System.out.println(source.getLocation());
        System.out.println(Arrays.hashCode(source.getCertificates()));
        System.out.println(Arrays.hashCode(type.getSigners()));
        Package about = type.getPackage();
        System.out.println(about.getImplementationTitle() + about.isSealed());
    }

    /** Only the verifier loads the two classes, and only when HotSpot links this one ahead. */
    private static final class Seen {
        static Exception either(boolean isFirst) {
            return isFirst ? new ForVerifier() : new AlsoForVerifier();
        }
    }

    private static final class ForVerifier extends Exception {
        private static final long serialVersionUID = 1;
    }

    private static final class AlsoForVerifier extends Exception {
        private static final long serialVersionUID = 1;
    }

    private static final class Unseen {}
}
