package libraries;

/** What scanners look for. */
public interface Shape {
    /** Something to mock. */
    default String name() {
        return "real";
    }
}
