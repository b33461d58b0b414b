package dev.classvault.internal;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/**
 * Loads the native library that is inside the JAR. Each copy of this class extracts its own, into a
 * new folder that only this user can enter, and deletes it once it is loaded.
 */
final class NativeLibrary {
    private static final String FOLDER_PROPERTY = "classvault.tmpdir";
    private static final int MOST_ATTEMPTS = 100;

    private NativeLibrary() {}

    static void load() {
        File file = extract();
        try {
            System.load(file.getPath());
        } catch (UnsatisfiedLinkError e) {
            throw unusable(file.getParentFile().getParent(), e);
        } finally {
            delete(file);
        }
    }

    /** Writes a copy, which the caller must {@link #delete}. */
    static File extract() {
        String name = System.mapLibraryName("classvault_native");
        String platform = platform();
        String resource = "/dev/classvault/native/".concat(platform).concat("/").concat(name);
        String within = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
        try (InputStream input = NativeLibrary.class.getResourceAsStream(resource)) {
            if (input == null) {
                throw new UnsatisfiedLinkError(
                        "classvault.jar: has no native library for "
                                + platform
                                + "; use the JAR for that platform, or the one for all");
            }
            Path folder = newPrivateFolder(new File(within).getAbsoluteFile().toPath());
            return copy(input, new File(folder.toFile(), name));
        } catch (IOException e) {
            throw unusable(within, e);
        }
    }

    private static File copy(InputStream input, File file) throws IOException {
        try (OutputStream output = new FileOutputStream(file)) {
            byte[] piece = new byte[1 << 16];
            for (int count; (count = input.read(piece)) >= 0; ) {
                output.write(piece, 0, count);
            }
            return file;
        } catch (IOException e) {
            delete(file);
            throw e;
        }
    }

    static void delete(File file) {
        File folder = file.getParentFile();
        // Windows cannot delete a library that is loaded.
        if (!(file.delete() & folder.delete())) {
            folder.deleteOnExit();
            file.deleteOnExit();
        }
    }

    /**
     * It is safe because making a folder fails if the name is taken, even by a link. So the name
     * need not be secret, and {@code createTempDirectory}'s random generator is slow to start.
     */
    private static Path newPrivateFolder(Path within) throws IOException {
        boolean isPosix = within.getFileSystem().supportedFileAttributeViews().contains("posix");
        Set<PosixFilePermission> owner =
                new HashSet<>(
                        Arrays.asList(
                                PosixFilePermission.OWNER_READ,
                                PosixFilePermission.OWNER_WRITE,
                                PosixFilePermission.OWNER_EXECUTE));
        for (int attempt = 1; ; attempt++) {
            Path path = within.resolve("classvault-".concat(Long.toHexString(System.nanoTime())));
            try {
                return isPosix
                        ? Files.createDirectory(path, PosixFilePermissions.asFileAttribute(owner))
                        : Files.createDirectory(path);
            } catch (FileAlreadyExistsException e) {
                if (attempt == MOST_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** As Rust names them: {@code linux-x86_64}, {@code macos-aarch64} and so on. */
    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        if (system.startsWith("mac")) {
            system = "macos";
        } else if (system.startsWith("windows")) {
            system = "windows";
        }
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
        String name = system.concat("-").concat(processor);
        return system.equals("linux") && runsOnMusl(processor) ? name.concat("-musl") : name;
    }

    /** A machine may have both C libraries, so this looks at which one the JVM has loaded. */
    private static boolean runsOnMusl(String processor) {
        if (!new File("/lib/ld-musl-".concat(processor).concat(".so.1")).exists()) {
            return false;
        }
        try (BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"))) {
            for (String line; (line = maps.readLine()) != null; ) {
                if (line.contains("/ld-musl-") || line.contains("-musl/libc.so")) {
                    return true;
                }
            }
        } catch (IOException e) {
            return new File("/etc/alpine-release").exists();
        }
        return false;
    }

    private static UnsatisfiedLinkError unusable(String folder, Throwable cause) {
        String remedy = "set -D" + FOLDER_PROPERTY + " to a folder that may hold programs";
        UnsatisfiedLinkError error =
                new UnsatisfiedLinkError(
                        folder + ": cannot load classvault from here: " + cause + "; " + remedy);
        error.initCause(cause);
        return error;
    }
}
