package dev.classvault.internal;

import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Limits the time of a plugin's code. Java cannot end a thread, so it is interrupted. */
final class TimeLimit extends Thread {
    /** How long an interrupted thread gets to return before it counts as hung. */
    private static final long GRACE_MILLIS = 500;

    private final String step;
    private final long millis;
    private final CountDownLatch done = new CountDownLatch(1);

    /** The work that this thread does, or null if it only watches {@link #caller}. */
    private final Callable<?> work;

    private final Thread caller = currentThread();
    private volatile Throwable failure;
    private Exceeded exceeded;

    private TimeLimit(String step, long millis, Callable<?> work) {
        super("classvault-".concat(step));
        this.step = step;
        this.millis = millis;
        this.work = work;
        setDaemon(true);
    }

    /** Does the work on this thread, with its locks and its thread-local values. */
    static void onThisThread(String step, long millis, Callable<?> work) throws Throwable {
        TimeLimit watch = new TimeLimit(step, millis, null);
        watch.start();
        try {
            work.call();
        } catch (Throwable e) {
            watch.failure = e;
        }
        synchronized (watch.done) {
            watch.done.countDown();
            if (watch.exceeded != null) {
                // The interrupt was meant for the plugin, and not for our caller.
                interrupted();
                throw watch.exceeded;
            }
        }
        if (watch.failure != null) {
            throw watch.failure;
        }
    }

    /** Does the work on another thread, and leaves that behind when the time is up. */
    static void onItsOwnThread(String step, long millis, Callable<?> work) throws Throwable {
        TimeLimit worker = new TimeLimit(step, millis, work);
        worker.start();
        if (!worker.awaitDone(millis)) {
            StackTraceElement[] stack = worker.getStackTrace();
            worker.interrupt();
            throw worker.awaitDone(Math.min(millis, GRACE_MILLIS))
                    ? new Exceeded(worker, stack)
                    : new Hung(worker, stack);
        }
        if (worker.failure != null) {
            throw worker.failure;
        }
    }

    /** Whether this thread was made for such a step. */
    static boolean isRunning(String step) {
        Thread thread = currentThread();
        return thread instanceof TimeLimit && ((TimeLimit) thread).step.equals(step);
    }

    @Override
    public void run() {
        if (work == null) {
            awaitDone(millis);
            synchronized (done) {
                if (done.getCount() > 0) {
                    exceeded = new Exceeded(this, caller.getStackTrace());
                    caller.interrupt();
                }
            }
            return;
        }
        try {
            work.call();
        } catch (Throwable e) {
            failure = e;
        } finally {
            done.countDown();
        }
    }

    /** An interrupt is kept for later, since the plugin's code would go on regardless. */
    private boolean awaitDone(long limit) {
        long began = System.nanoTime();
        boolean wasInterrupted = false;
        try {
            while (true) {
                long left = TimeUnit.MILLISECONDS.toNanos(limit) - (System.nanoTime() - began);
                try {
                    return done.await(left, TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    wasInterrupted = true;
                }
            }
        } finally {
            if (wasInterrupted) {
                currentThread().interrupt();
            }
        }
    }

    /** The time was up. Its stack trace is that of the plugin's code then. Rust knows its name. */
    static class Exceeded extends Exception {
        private static final long serialVersionUID = 1;

        Exceeded(TimeLimit limit, StackTraceElement[] stack) {
            super("its " + limit.step + " took more than " + limit.millis + " ms");
            setStackTrace(stack);
        }
    }

    /** The time was up, and the code did not heed the interrupt. Rust knows its name. */
    static final class Hung extends Exceeded {
        private static final long serialVersionUID = 1;

        Hung(TimeLimit limit, StackTraceElement[] stack) {
            super(limit, stack);
        }
    }
}
