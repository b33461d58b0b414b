package dev.classvault.internal;

import dev.classvault.Packer;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the parameters of the Maven and Gradle plugins mean to a {@link Packer}. */
public final class BuildParameters {
    /** One letter is a Windows drive. */
    private static final Pattern URL = Pattern.compile("[A-Za-z0-9+.-]{2,}:.*");

    private final Map<?, ?> values;
    private final Path folder;
    private final String propertyOption;
    private final Packer packer = new Packer();

    /**
     * Takes a project's parameters.
     *
     * @param values each parameter by its name: null, a value, or a list of values
     * @param folder where relative paths start
     * @param propertyOption how the build tool's command line sets a property, such as {@code -D}
     */
    public BuildParameters(Map<?, ?> values, File folder, String propertyOption) {
        this.values = values;
        this.folder = folder.toPath();
        this.propertyOption = propertyOption;
    }

    /**
     * Packs in a JVM of its own, in the project's folder. The values come serialized on standard
     * input, since arguments are no place for secrets. It prints the notices, or why it failed.
     *
     * @param arguments how the build tool's command line sets a property
     * @throws IOException if the values cannot be read
     * @throws ClassNotFoundException if a value's class is not the JDK's
     */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        Map<?, ?> values = (Map<?, ?>) new ObjectInputStream(System.in).readObject();
        PrintStream output = new PrintStream(System.out, true, "UTF-8");
        try {
            new BuildParameters(values, new File(""), arguments[0]).pack(output::println);
        } catch (IOException e) {
            output.println(e.getMessage());
            System.exit(1);
        }
    }

    /**
     * Writes the vault.
     *
     * @param notices is told what the publisher should know, a line each
     * @throws IOException if it cannot, with a message that names parameters
     */
    public void pack(Consumer<String> notices) throws IOException {
        try {
            setContent();
            setSigner();
            setReaders();
            setStart();
            packer.name(text("name"));
            texts("serial").forEach(number -> packer.serial(Long.parseLong(number)));
            texts("expires").forEach(packer::expires);
            packer.onNotice(notices).writeTo(path("output"));
        } catch (IOException | SecurityException | IllegalArgumentException e) {
            // The library's messages end with the settings to mend, written as Java methods.
            String message =
                    e.getMessage()
                            .replaceAll("\\b(handover|jvmOption|key|reader|runtime)\\(…\\)", "$1s")
                            .replaceAll("\\bsignWith\\w*\\((\\w+)\\)", "$1")
                            .replace("(…)", "");
            throw new IOException(message, e);
        }
    }

    private void setContent() {
        for (String input : texts("inputs")) {
            if (URL.matcher(input).matches()) {
                packer.add(url("inputs", input));
            } else {
                packer.add(folder.resolve(input));
            }
        }
        paths("config").forEach(packer::config);
        paths("trust").forEach(packer::trust);
        paths("keys").forEach(packer::key);
        paths("tree").forEach(packer::tree);
        paths("modulePath").forEach(packer::modulePath);
        paths("runtimes").forEach(packer::runtime);
    }

    private void setSigner() {
        String key = text("signKey");
        if (key == null && text("keystore") == null && text("signCommand") == null) {
            throw new IllegalArgumentException(
                    String.format(
                            "the vault needs one signer; give %1$ssignKey=FILE or"
                                    + " %1$skeystore=FILE, or pack none with %1$sskip",
                            propertyOption + "classvault."));
        }
        Path certificate = path("signCert");
        if (key != null && key.startsWith("pkcs11:")) {
            packer.signWithToken(key, certificate);
        } else if (key != null) {
            packer.signWith(path("signKey"), certificate);
        }
        texts("signCommand").forEach(command -> packer.signWithCommand(command, certificate));
        paths("keystore").forEach(store -> packer.signWithKeystore(store, null, text("alias")));
        paths("keystorePasswordFile").forEach(packer::keystorePasswordFile);
        paths("packingSecret").forEach(packer::packingSecret);
        texts("timestamp").forEach(it -> packer.timestamp(url("timestamp", it)));
        paths("handovers").forEach(packer::handover);
    }

    private void setReaders() {
        paths("readers").forEach(packer::reader);
        paths("revoked").forEach(packer::revoke);
        paths("passphraseFile").forEach(packer::passphraseFile);
        if (isSet("noEncrypt")) {
            packer.noEncrypt();
        }
    }

    private void setStart() {
        packer.mainClass(text("mainClass")).module(text("module"));
        if (isSet("noCodeSigners")) {
            packer.noCodeSigners();
        }
        texts("jvmOptions").forEach(packer::jvmOption);
        texts("minJavaVersion").forEach(it -> packer.minJavaVersion(Integer.parseInt(it)));
        paths("profile").forEach(packer::profile);
        if (!isSet("train")) {
            return;
        }
        packer.train(texts("trainArgs").toArray(new String[0]));
        texts("trainOptions").forEach(packer::trainOption);
        for (String seconds : texts("trainTimeout")) {
            packer.trainTimeout(Duration.ofSeconds(Long.parseLong(seconds)));
        }
        if (paths("runtimes").isEmpty()) {
            packer.javaHome(folder.resolve(System.getProperty("java.home")));
        }
        paths("javaHome").forEach(packer::javaHome);
    }

    /** The JDK's own message would put the URL's password into the build's log. */
    private static URI url(String parameter, String text) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            String remedy = "write characters such as ^ and spaces with percent escapes";
            throw new IllegalArgumentException(
                    parameter + ": has a malformed URL: " + e.getReason() + "; " + remedy);
        }
    }

    private List<String> texts(String name) {
        if (!values.containsKey(name)) {
            throw new IllegalStateException("the plugin does not declare " + name);
        }
        Object value = values.get(name);
        if (value == null) {
            return Collections.emptyList();
        }
        List<?> items = value instanceof List ? (List<?>) value : Collections.singletonList(value);
        // Maven gives null for an empty element.
        return items.stream().map(it -> it == null ? "" : it.toString()).collect(Collectors.toList());
    }

    private List<Path> paths(String name) {
        return texts(name).stream().map(folder::resolve).collect(Collectors.toList());
    }

    private String text(String name) {
        return texts(name).stream().findFirst().orElse(null);
    }

    private Path path(String name) {
        return paths(name).stream().findFirst().orElse(null);
    }

    private boolean isSet(String name) {
        return Boolean.parseBoolean(text(name));
    }
}
