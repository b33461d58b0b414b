package dev.classvault.internal;

import dev.classvault.ExtensionFactory;
import dev.classvault.PluginContext;

/** Stands for the factory of a host that is written in Rust. */
final class RustFactory implements ExtensionFactory {
    private final long host;

    private RustFactory(long host) {
        this.host = host;
    }

    @Override
    public Object create(Class<?> type, PluginContext context) {
        return HostContext.createInRust(host, type, context);
    }

    @Override
    public void release(PluginContext context) {
        HostContext.releaseInRust(host, context);
    }
}
