package jdk.internal.loader;

import java.net.URL;
import java.util.Enumeration;

/** JDK 24 dropped the parameter {@code check}. */
public class URLClassPath {
    public native Resource getResource(String name);

    public native Resource getResource(String name, boolean check);

    public native URL findResource(String name);

    public native URL findResource(String name, boolean check);

    public native Enumeration<URL> findResources(String name);

    public native Enumeration<URL> findResources(String name, boolean check);

    public native URL[] getURLs();

    public native void addURL(URL url);
}
