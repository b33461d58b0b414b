package greeter;

import api.Journal;

/** Loaded only at the end of a call. */
final class Late {
    private Late() {}

    static String text() {
        return "late " + Journal.read(Late.class.getResourceAsStream("text.txt"));
    }
}
