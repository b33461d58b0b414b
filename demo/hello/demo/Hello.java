package demo;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.security.cert.X509Certificate;

/** Says where it was loaded from and who signed it. */
public final class Hello {
    private Hello() {}

    /**
     * Prints a greeting from a resource, and this class's code source.
     *
     * @param args who to greet
     * @throws IOException if the resource cannot be read
     */
    public static void main(String[] args) throws IOException {
        try (InputStream text = Hello.class.getResourceAsStream("greeting.txt")) {
            String greeting =
                    new BufferedReader(new InputStreamReader(text, StandardCharsets.UTF_8)).readLine();
            System.out.println(greeting + ", " + (args.length > 0 ? args[0] : "world") + "!");
        }
        CodeSource source = Hello.class.getProtectionDomain().getCodeSource();
        X509Certificate signer = (X509Certificate) source.getCertificates()[0];
        System.out.println("Loaded from " + source.getLocation());
        System.out.println("Signed by " + signer.getSubjectX500Principal());
    }
}
