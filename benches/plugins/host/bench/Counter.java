package bench;

/** The service that the timed plugin provides. */
public interface Counter {
    /** Gives the words of a text with their counts, most frequent first. */
    String count(String text);
}
