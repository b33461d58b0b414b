package duties;

import java.io.ByteArrayInputStream;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.tools.ToolProvider;

/** Prints what the launcher has set up. */
public final class Main {
    private static final ClassLoader LOADER = Main.class.getClassLoader();

    private Main() {}

    /** Runs the probe that the argument names. */
    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("loaders")) {
            loaders();
        } else if (arguments[0].equals("options")) {
            options();
        } else if (arguments[0].equals("wait")) {
            Runnable hook = () -> System.out.println("hook: " + Late.class.getSimpleName());
            Runtime.getRuntime().addShutdownHook(new Thread(hook));
            System.out.println("ready");
            System.in.read();
        }
    }

    private static void loaders() throws Exception {
        System.out.println("system: " + (ClassLoader.getSystemClassLoader() == LOADER));
        System.out.println("main: " + hasContext());
        CompletableFuture<Boolean> pooled = new CompletableFuture<>();
        ForkJoinPool.commonPool().execute(() -> pooled.complete(hasContext()));
        System.out.println("common pool: " + pooled.get());
        System.out.println("new thread: " + (new Thread().getContextClassLoader() == LOADER));
        System.out.println("compiler: " + (ToolProvider.getSystemJavaCompiler() != null));
        System.out.println("stray file: " + LOADER.getResource("stray.txt"));
        try {
            System.out.println(Class.forName("duties.Stray"));
        } catch (ClassNotFoundException e) {
            System.out.println(e);
        }
        byte[] settings = "handlers=duties.Main$Printer".getBytes("UTF-8");
        LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(settings));
        Logger.getLogger("any").info("a message");
    }

    private static boolean hasContext() {
        return Thread.currentThread().getContextClassLoader() == LOADER;
    }

    private static void options() throws Exception {
        StringJoiner properties = new StringJoiner("|");
        for (String name : "a b c d e".split(" ")) {
            properties.add(System.getProperty("probe." + name));
        }
        System.out.println(properties);
        StringJoiner access = new StringJoiner(" ");
        for (String name : "java.lang java.util sun.net.www sun.nio.ch".split(" ")) {
            Object base = module(Object.class);
            String question = name.startsWith("java") ? "isOpen" : "isExported";
            Class<?> type = base.getClass();
            Object own = module(Main.class);
            Object answer = type.getMethod(question, String.class, type).invoke(base, name, own);
            access.add(answer.toString());
        }
        System.out.println(access);
        try {
            Object own = module(Main.class);
            System.out.println(own.getClass().getMethod("isNativeAccessEnabled").invoke(own));
        } catch (NoSuchMethodException e) {
            System.out.println("too old for native access");
        }
    }

    private static Object module(Class<?> type) throws Exception {
        return Class.class.getMethod("getModule").invoke(type);
    }

    /** A handler that the logging configuration names. */
    public static final class Printer extends Handler {
        /** Makes one. */
        public Printer() {}

        @Override
        public void publish(LogRecord record) {
            System.out.println("handled: " + record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    static final class Late {}
}
