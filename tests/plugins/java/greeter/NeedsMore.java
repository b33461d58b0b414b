package greeter;

import newer.Extra;

/** Starts well, but was built for a newer host. */
public class NeedsMore extends Hello {
    @Override
    public String greetAfter(Runnable pause) {
        return Extra.text();
    }
}
