package dev.classvault;

import java.util.List;

/** Passes a host's events from Rust to its listeners. */
final class Listeners {
    private final PluginListener[] all;

    Listeners(List<PluginListener> listeners) {
        all = listeners.toArray(new PluginListener[0]);
    }

    /**
     * Rust calls this. The texts are the kind, the cause, the subject and the plugin's name. The
     * last three are null unless the event is a failure.
     */
    private void emit(
            long host,
            String[] texts,
            String[] info,
            String reason,
            String message,
            Throwable thrown) {
        PluginEvent event =
                new PluginEvent(
                        PluginEvent.Kind.valueOf(texts[0]),
                        PluginEvent.Cause.valueOf(texts[1]),
                        texts[2],
                        texts[3] == null ? null : new Plugin(host, texts[3]),
                        info == null ? null : new PluginInfo(info),
                        reason == null ? null : new PluginException(reason, message, thrown));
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
