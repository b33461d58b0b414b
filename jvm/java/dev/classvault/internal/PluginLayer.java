package dev.classvault.internal;

import java.net.URL;

/** A plugin's module layer, as code that also runs on JDK 8 can name it. */
interface PluginLayer {
    /** Lets this library reach a provider that is in a package which its module conceals. */
    void open(Class<?> provider);

    URL findResource(String module, String name);
}
