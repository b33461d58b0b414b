package careless;

import api.Greeter;

import dev.classvault.Lifecycle;

import java.lang.management.ManagementFactory;
import java.security.Provider;
import java.security.Security;
import java.util.concurrent.Semaphore;

import javax.management.ObjectName;

/** Leaves behind what the host can only report. */
public class Stubborn implements Greeter, Lifecycle {
    private static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();

    @Override
    public void start() throws Exception {
        LOCAL.set(this);
        Security.addProvider(new Ciphers());
        Thread thread = new Thread(() -> new Semaphore(0).acquireUninterruptibly(), "poller");
        thread.setDaemon(true);
        thread.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::greet, "farewell"));
        ManagementFactory.getPlatformMBeanServer()
                .registerMBean((CounterMXBean) () -> 1, new ObjectName("test:name=counter"));
    }

    @Override
    public String greet() {
        return "stubborn";
    }

    private static final class Ciphers extends Provider {
        private static final long serialVersionUID = 1;

        Ciphers() {
            super("ciphers", 1.0, "none");
        }
    }

    /** What it shows through JMX. */
    public interface CounterMXBean {
        int getCount();
    }
}
