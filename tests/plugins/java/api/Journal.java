package api;

import java.io.InputStream;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Where plugins note what is done to them. */
public final class Journal {
    public static final Queue<String> NOTES = new ConcurrentLinkedQueue<>();

    private Journal() {}

    /** A note is marked if the context class loader is not the plugin's. */
    public static void note(Object plugin, String text) {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        NOTES.add(context == plugin.getClass().getClassLoader() ? text : text + " (wrong context)");
    }

    public static String read(InputStream input) {
        try (Scanner scanner = new Scanner(input, "UTF-8")) {
            return scanner.nextLine();
        }
    }
}
