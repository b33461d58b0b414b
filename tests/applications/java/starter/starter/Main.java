package starter;

import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.jar.JarFile;

/** An application that is its own agent, and appends a JAR. */
public final class Main {
    private static Instrumentation instrumentation;

    private Main() {}

    /** Keeps what an agent is given. */
    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Appends a JAR, and loads a class from it. */
    public static void main(String[] arguments) throws Exception {
        instrumentation.appendToSystemClassLoaderSearch(new JarFile(arguments[0]));
        ClassLoader loader = Class.forName(arguments[1]).getClassLoader();
        System.out.println(loader == Main.class.getClassLoader());
        System.out.println(Collections.list(loader.getResources("starter/Main.class")).size());
    }
}
