import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads the resources, classes and $VARIABLES named by its arguments, then by the lines of its input. */
public final class Reads {
    private Reads() {}

    /** Prints a line for each name. */
    public static void main(String[] names) throws IOException {
        for (String name : names) {
            System.out.println(describe(name));
        }
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String name; (name = input.readLine()) != null; ) {
            System.out.println(describe(name));
        }
    }

    private static String describe(String name) {
        try {
            if (name.startsWith("$")) {
                return String.valueOf(System.getenv(name.substring(1)));
            }
            if (!name.endsWith(".bin")) {
                return Class.forName(name).getName();
            }
            try (InputStream bytes = Reads.class.getResourceAsStream(name)) {
                return bytes == null ? "absent" : Integer.toString(Arrays.hashCode(bytes.readAllBytes()));
            }
        } catch (IOException | ClassNotFoundException | RuntimeException | Error failure) {
            return failure.toString();
        }
    }
}
