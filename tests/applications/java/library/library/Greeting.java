package library;

/** A class in a JAR that the application's manifest names. */
public final class Greeting {
    private Greeting() {}

    /** Prints a line. */
    public static void main(String[] arguments) {
        System.out.println("hello from the library");
    }
}
