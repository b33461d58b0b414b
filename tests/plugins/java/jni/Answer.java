package jni;

import api.Greeter;

import dev.classvault.Lifecycle;

/** Greets with what its JNI library says. */
public class Answer implements Greeter, Lifecycle {
    static {
        System.loadLibrary("answer");
    }

    @Override
    public String greet() {
        return String.valueOf(answer());
    }

    private static native int answer();
}
