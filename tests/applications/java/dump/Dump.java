import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Brings its environment and options into the heap, and dumps that with its garbage. */
public final class Dump {
    private Dump() {}

    /** Dumps, and waits for its input to end. */
    public static void main(String[] arguments) throws Exception {
        System.setProperty("environment", System.getenv().toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap("heap.hprof", false);
        System.out.println("dumped");
        System.in.read();
    }
}
