package dev.classvault.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.gradle.jvm.toolchain.JavaInstallationMetadata;

/**
 * A digest of what Gradle does not compare: the order of files, their execute bits, the values that
 * may be secret, the size and time of each secret file, and the build of the JDK.
 */
final class Fingerprint {
    /** A PIN could be guessed even from a digest, and signCert tells which key the first two reach. */
    private static final List<String> LEFT_OUT =
            Arrays.asList("signKey", "signCommand", "publishPlaintext", "skip");

    private static final List<String> SECRET_FILES =
            Arrays.asList(
                    "config", "keys", "keystore", "keystorePasswordFile", "packingSecret", "passphraseFile");

    private final StringBuilder facts = new StringBuilder();

    private Fingerprint() {}

    static String of(Map<String, Object> values, JavaInstallationMetadata jdk) throws IOException {
        Fingerprint fingerprint = new Fingerprint();
        fingerprint.add(jdk.getVendor() + " " + jdk.getJvmVersion());
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            Object value = entry.getValue();
            if (value != null && !LEFT_OUT.contains(entry.getKey())) {
                for (Object item : value instanceof List ? (List<?>) value : Collections.singleton(value)) {
                    fingerprint.addParameter(entry.getKey(), item);
                }
            }
        }
        return fingerprint.digest();
    }

    private void addParameter(String name, Object value) throws IOException {
        add(name + "=" + value);
        if (SECRET_FILES.contains(name)) {
            addSizeAndTime((File) value);
        } else if (name.equals("javaHome")) {
            addSizeAndTime(new File((File) value, "release"));
        } else if (value instanceof File && ((File) value).isDirectory()) {
            try (Stream<Path> files = Files.walk(((File) value).toPath().toRealPath())) {
                files.sorted().forEach(file -> add(file + " " + Files.isExecutable(file)));
            }
        }
    }

    private void addSizeAndTime(File file) {
        add(file.length() + " " + file.lastModified());
    }

    private void add(String fact) {
        facts.append(fact).append('\0');
    }

    private String digest() {
        try {
            byte[] bytes = facts.toString().getBytes(UTF_8);
            return Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
