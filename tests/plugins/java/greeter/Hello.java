package greeter;

import api.Greeter;
import api.Journal;
import dev.classvault.Lifecycle;
import java.io.File;

/** Greets with the text of its release. Some texts make it misbehave. */
public class Hello implements Greeter, Lifecycle {
    private final String text = Journal.read(Hello.class.getResourceAsStream("text.txt"));
    private volatile boolean isStopped;

    public Hello() {
        step(this, "new");
    }

    @Override
    public void start() {
        step(this, "start");
        if (text.equals("meddle")) {
            ((Runnable) System.getProperties().get("meddling")).run();
        }
    }

    @Override
    public void stop() {
        isStopped = true;
        step(this, "stop");
    }

    private static void step(Hello hello, String name) {
        Journal.note(hello, name + " " + hello.text);
        if (hello.text.equals("hang-" + name)) {
            Journal.HANGING.release();
            Journal.RESUME.acquireUninterruptibly();
        }
        if (hello.text.equals("sleep-" + name)) {
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                Journal.note(hello, "interrupted");
            }
        }
        if (hello.text.equals("lock-" + name) && !Thread.holdsLock(Journal.class)) {
            throw new IllegalStateException("not on the caller's thread");
        }
        if (hello.text.equals("wait-" + name) && !new File("ready").exists()) {
            throw new IllegalStateException("not ready");
        }
        if (hello.text.equals("exit-" + name)) {
            System.exit(7);
        }
        if (hello.text.equals("fail-" + name)) {
            throw new IllegalStateException("no " + name);
        }
    }

    @Override
    public String greet() {
        return isStopped ? text + " (stopped)" : text;
    }

    @Override
    public String greetAfter(Runnable pause) {
        Journal.note(this, "call " + text);
        pause.run();
        return greet() + " and " + Late.text();
    }
}
