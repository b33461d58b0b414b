package newer;

/** A class that the host does not have. */
public final class Extra {
    private Extra() {}

    public static String text() {
        return "extra";
    }
}
