package api;

import java.io.InputStream;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/** Where plugins note what is done to them. */
public final class Journal {
    public static final Queue<String> NOTES = new ConcurrentLinkedQueue<>();
    /** A plugin that hangs gives a permit to the first, and waits for one of the second. */
    public static final Semaphore HANGING = new Semaphore(0);
    public static final Semaphore RESUME = new Semaphore(0);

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
