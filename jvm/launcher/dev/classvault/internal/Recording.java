package dev.classvault.internal;

/**
 * Ends a training run on a JDK with an AOT cache. HotSpot records as it exits, and leaves out each
 * class that has signers then. So the application's classes lose theirs at the last moment.
 */
final class Recording implements Runnable {
    private static Recording current;

    private final ArchivedClasses application;

    Recording(ArchivedClasses application) {
        this.application = application;
        current = this;
    }

    /** Runs after all shutdown hooks. */
    @Override
    public void run() {
        application.hideSigners();
    }

    /** Rust calls this on each way out but the end of the last thread. Only an exit runs hooks. */
    private static void beforeHalt() {
        StackTraceElement caller = new Throwable().getStackTrace()[2];
        if (!caller.getMethodName().equals("exit")) {
            current.run();
        }
    }
}
