package agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Calls the application before it starts, and changes one of its constants. */
public final class Agent implements ClassFileTransformer {
    private Agent() {}

    /** The JVM calls this. */
    public static void premain(String options, Instrumentation instrumentation) {
        System.out.println(options + " to " + host.Main.name());
        instrumentation.addTransformer(new Agent());
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"host/Main$Text".equals(name)) {
            return null;
        }
        String text = new String(bytes, ISO_8859_1);
        return text.replace("as compiled", "transformed").getBytes(ISO_8859_1);
    }
}
