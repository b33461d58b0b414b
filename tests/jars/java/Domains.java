import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;

/**
 * Prints what Java sees of classes' signers. The first argument is a JAR for the JDK to load them
 * from, or "own" for this class's loader, or "permissions" to print those instead.
 */
public final class Domains {
    private Domains() {}

    /** Takes the mode, then class names. */
    public static void main(String[] arguments) throws Exception {
        ClassLoader loader = Domains.class.getClassLoader();
        if (arguments[0].endsWith(".jar")) {
            loader = new URLClassLoader(new URL[] {Path.of(arguments[0]).toUri().toURL()}, null);
        }
        for (String name : Arrays.asList(arguments).subList(1, arguments.length)) {
            Class<?> loaded = loader.loadClass(name);
            if (arguments[0].equals("permissions")) {
                System.out.println(
                        Collections.list(loaded.getProtectionDomain().getPermissions().elements()));
            } else {
                printSigners(loaded);
            }
        }
    }

    private static void printSigners(Class<?> loaded) throws Exception {
        CodeSource source = loaded.getProtectionDomain().getCodeSource();
        for (Object signer : loaded.getSigners()) {
            System.out.println("signer " + digest(((Certificate) signer).getEncoded()));
        }
        for (Certificate certificate : source.getCertificates()) {
            System.out.println("certificate " + digest(certificate.getEncoded()));
        }
        for (CodeSigner signer : source.getCodeSigners()) {
            System.out.println("path " + digest(signer.getSignerCertPath().getEncoded()));
            if (signer.getTimestamp() != null) {
                System.out.println("time " + signer.getTimestamp().getTimestamp().toInstant());
                System.out.println(
                        "by " + digest(signer.getTimestamp().getSignerCertPath().getEncoded()));
            }
        }
    }

    private static String digest(byte[] bytes) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }
}
