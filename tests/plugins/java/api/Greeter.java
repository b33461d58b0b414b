package api;

/** The service of the test plugins. */
public interface Greeter {
    String greet();

    /** A call that stays in flight while {@code pause} runs. */
    default String greetAfter(Runnable pause) {
        pause.run();
        return greet();
    }
}
