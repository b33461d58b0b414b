package host;

import java.util.Collections;
import java.util.Scanner;
import java.util.logging.LogManager;

/** An application for agents and tools to work on. */
public final class Main {
    private Main() {}

    /** What an agent can ask it for. */
    public static String name() {
        return "the host";
    }

    /** Prints what an agent may have changed, and waits for its input to end. */
    public static void main(String[] arguments) throws Exception {
        ClassLoader loader = Main.class.getClassLoader();
        System.out.println(Text.get());
        System.out.println(new Scanner(loader.getResourceAsStream("owner.txt")).nextLine());
        System.out.println(Collections.list(loader.getResources("owner.txt")).size());
        System.out.println(LogManager.getLogManager().getClass().getName());
        System.in.read();
    }

    /** A manager that the JMX agent loads while the JVM boots. */
    public static final class Logs extends LogManager {
        /** Makes one. */
        public Logs() {}
    }

    static final class Text {
        static String get() {
            return "as compiled";
        }
    }
}
