package dev.classvault;

import java.util.List;

/** Passes a host's events from Rust to its listeners. */
final class Listeners {
    private final PluginListener[] all;

    Listeners(List<PluginListener> listeners) {
        all = listeners.toArray(new PluginListener[0]);
    }

    /** Rust calls this. The last three are null unless the event is a failure. */
    private void emit(String kind, String subject, String reason, String message, Throwable cause) {
        PluginException failure =
                reason == null ? null : new PluginException(reason, message, cause);
        PluginEvent event = new PluginEvent(PluginEvent.Kind.valueOf(kind), subject, failure);
        for (PluginListener listener : all) {
            try {
                listener.on(event);
            } catch (RuntimeException | Error e) {
                Thread thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
            }
        }
    }
}
