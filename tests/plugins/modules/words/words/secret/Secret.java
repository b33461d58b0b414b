package words.secret;

/** What the supplier conceals. */
public final class Secret {}
