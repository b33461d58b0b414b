package app;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.net.URL;
import java.security.CodeSource;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Runs the method that the first argument names. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println("hello");
        } else if (args[0].equals("fail")) {
            throw new IllegalStateException("as asked");
        } else if (args[0].equals("load")) {
            for (String name : Arrays.copyOfRange(args, 1, args.length)) {
                System.out.println(Class.forName(name).getName());
            }
        } else {
            Method method = Main.class.getDeclaredMethod(args[0], String[].class);
            method.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        }
    }

    static void arguments(String[] args) {
        for (String arg : args) {
            System.out.println(Arrays.toString(arg.codePoints().toArray()));
        }
    }

    static void echo(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println("got " + line);
        }
    }

    static void exit(String[] args) {
        System.exit(Integer.parseInt(args[0]));
    }

    static void outlive(String[] args) {
        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            System.out.println("after " + main.getName());
        }).start();
    }

    static void await(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("ready");
        Thread.sleep(60_000);
    }

    static void describe(String[] args) throws IOException {
        Package own = Main.class.getPackage();
        System.out.println(own.getImplementationTitle() + " " + own.getImplementationVersion());
        System.out.println(own.isSealed());
        for (Supplier<?> service : ServiceLoader.load(Supplier.class)) {
            System.out.println(service.get());
        }
        URL url = Main.class.getResource("data.txt");
        System.out.println(text(url.openStream()) + text(new URL(url.toString()).openStream()));
        System.out.println(text(Main.class.getResourceAsStream("data.txt")));
        System.out.println(Main.class.getResource("absent.txt"));
    }

    static void resources(String[] names) throws Exception {
        // The launcher asks the JDK for everything until it has listed the JDK's own resources.
        Thread.sleep(1000);
        ClassLoader loader = Main.class.getClassLoader();
        for (String name : names) {
            // Which module's descriptor comes first differs from run to run.
            InputStream first = name.startsWith("module-info") ? null : loader.getResourceAsStream(name);
            System.out.println(name + " " + Collections.list(loader.getResources(name)).size()
                    + " " + (loader.getResource(name) != null)
                    + " " + (first == null ? null : text(first).hashCode()));
        }
    }

    static void source(String[] args) throws Exception {
        CodeSource source = Main.class.getProtectionDomain().getCodeSource();
        X509Certificate certificate = (X509Certificate) Main.class.getSigners()[0];
        certificate.checkValidity();
        System.out.println(source.getLocation());
        System.out.println(source.getCodeSigners()[0].getSignerCertPath().getCertificates().size());
        System.out.println(Base64.getEncoder().encodeToString(certificate.getEncoded()));
    }

    static void loadAfterInput(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
        System.out.println(Class.forName(args[0]).getName());
    }

    private static String text(InputStream input) throws IOException {
        try (InputStream open = input) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (int each; (each = open.read()) >= 0; ) {
                bytes.write(each);
            }
            return bytes.toString("UTF-8").trim();
        }
    }
}
