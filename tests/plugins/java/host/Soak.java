package host;

import api.Greeter;
import api.Journal;
import dev.classvault.Plugin;
import dev.classvault.PluginHost;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Swaps a plugin again and again under calls from several threads. */
final class Soak {
    private static final int THREADS = 8;

    private Soak() {}

    /**
     * Writes {@code releases/1.vault} and onwards over {@code greeter.vault}, each with its number
     * as its text. Gives the number of calls and the bytes of metaspace after the last.
     */
    static String run(PluginHost host, Plugin plugin, int swaps) throws Exception {
        AtomicBoolean isOver = new AtomicBoolean();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<Future<Long>> callers = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            callers.add(pool.submit(() -> callUntil(isOver, host, plugin)));
        }
        try {
            for (int i = 0; i < swaps; i++) {
                Path next = Paths.get("releases", plugin.generation() + 1 + ".vault");
                Files.write(Paths.get("greeter.vault"), Files.readAllBytes(next));
                plugin.reload();
                Journal.NOTES.clear();
            }
        } finally {
            isOver.set(true);
            pool.shutdown();
        }
        long calls = 0;
        for (Future<Long> caller : callers) {
            calls += caller.get();
        }
        Journal.NOTES.clear();
        List<String> retained = collect(host, 0);
        return retained.isEmpty() ? calls + " " + metaspace() : "retained " + retained;
    }

    /** Each call must be answered wholly by one running generation, no older than the last. */
    private static long callUntil(AtomicBoolean isOver, PluginHost host, Plugin plugin) {
        long calls = 0;
        do {
            long before = plugin.generation();
            String direct = host.extensions(Greeter.class).get(0).greet().split(" ")[0];
            String answer = plugin.call(Greeter.class, it -> it.greetAfter(Soak::pause));
            long number = Long.parseLong(answer.split(" ")[0]);
            if (!answer.equals(number + " and late " + number)
                    || number < Long.parseLong(direct)
                    || Long.parseLong(direct) < before) {
                throw new AssertionError(before + ", " + direct + ", " + answer);
            }
            calls += 2;
        } while (!isOver.get());
        return calls;
    }

    /** So a call is nearly always in flight on each thread, and yet the cores stay free. */
    private static void pause() {
        LockSupport.parkNanos(3_000_000);
    }

    /** Collects until no more than this many generations are retained, or gives up. */
    static List<String> collect(PluginHost host, int expected) throws InterruptedException {
        int rounds = 0;
        do {
            System.gc();
            // Native memory is freed on another thread.
            Thread.sleep(100);
        } while (host.retainedGenerations().size() > expected && ++rounds < 20);
        return host.retainedGenerations();
    }

    private static long metaspace() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }
}
