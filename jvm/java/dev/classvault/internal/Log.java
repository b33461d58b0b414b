package dev.classvault.internal;

/** Where Rust's notices and its account of downloads go. */
final class Log {
    private static final String NAME = "dev.classvault";

    private Log() {}

    /** Uses {@code System.Logger}, which this source cannot name, or on Java 8 its predecessor. */
    static void write(boolean isNotice, String line) throws ReflectiveOperationException {
        if (HostContext.javaVersion() == 8) {
            Java8.write(isNotice, line);
            return;
        }
        Class<?> level = Class.forName("java.lang.System$Logger$Level");
        Object logger = System.class.getMethod("getLogger", String.class).invoke(null, NAME);
        Object chosen = level.getField(isNotice ? "WARNING" : "DEBUG").get(null);
        Class<?> type = Class.forName("java.lang.System$Logger");
        type.getMethod("log", level, String.class).invoke(logger, chosen, line);
    }

    /** A class of its own, since a later runtime may lack the module. */
    private static final class Java8 {
        static void write(boolean isNotice, String line) {
            java.util.logging.Logger.getLogger(NAME)
                    .log(isNotice ? java.util.logging.Level.WARNING : java.util.logging.Level.FINE, line);
        }
    }
}
