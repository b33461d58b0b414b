package words;

/** What the supplier exports. */
public final class Words {
    private Words() {}

    public static String hello() {
        return "hello";
    }
}
