package careless;

import api.Greeter;

import dev.classvault.Lifecycle;
import dev.classvault.PluginContext;

import java.beans.Introspector;
import java.lang.ref.SoftReference;
import java.util.ListResourceBundle;
import java.util.ResourceBundle;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** Leaves behind what the host can undo. */
public class Careless implements Greeter, Lifecycle {
    private static final ThreadLocal<Object> CACHE = new ThreadLocal<>();

    @Override
    public void start(PluginContext context) throws Exception {
        CACHE.set(new SoftReference<>(this));
        Introspector.getBeanInfo(Careless.class);
        ResourceBundle.getBundle(Texts.class.getName());
        FutureTask<String> task = new FutureTask<>(this::greet);
        context.service(Executor.class).execute(task);
        task.get();
    }

    @Override
    public String greet() {
        return "careless";
    }

    /** A bundle that is a class, and so holds the loader. */
    public static class Texts extends ListResourceBundle {
        @Override
        protected Object[][] getContents() {
            return new Object[0][];
        }
    }
}
