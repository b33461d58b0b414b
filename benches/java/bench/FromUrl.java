package bench;

import java.util.Arrays;

/** Takes {@code URL MAIN_CLASS ARGS...} and runs that from a URLClassLoader. */
public final class FromUrl {
    private FromUrl() {}

    public static void main(String[] args) throws Exception {
        ClassLoader loader = Work.urlLoader(args[0]);
        Thread.currentThread().setContextClassLoader(loader);
        Object rest = Arrays.copyOfRange(args, 2, args.length);
        loader.loadClass(args[1]).getMethod("main", String[].class).invoke(null, rest);
    }
}
