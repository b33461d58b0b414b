package example;

/** What the host asks of its plugins. */
public interface Greeter {
    /** Gives a greeting for somebody. */
    String greet(String name);
}
