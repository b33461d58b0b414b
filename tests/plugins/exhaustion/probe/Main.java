package probe;

import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Uses a loader with no stack, heap or metaspace left, and then with more and more. */
public final class Main {
    private static final int TASKS = 7;
    private static final String[] CLASSES = new String[40];

    private static ClassLoader loader;
    private static Object[] ballast;
    private static int successes;
    private static int failures;

    private Main() {}

    /** Takes what runs out. Without {@link Library}'s arguments, it uses the system loader. */
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < CLASSES.length; i++) {
            CLASSES[i] = "made.p" + i + ".Empty";
        }
        // Catching one must not need the loader.
        expect(OutOfMemoryError.class.getName() != StackOverflowError.class.getName());
        // The JDK's own initialisers fail for good under any loader, so they run beforehand.
        URL own = Object.class.getResource("Object.class");
        own.openStream().close();
        Class.forName("java.net.JarURLConnection");
        java.util.ServiceLoader.load(Runnable.class).iterator().hasNext();
        new java.util.jar.JarFile(System.getProperty("any.jar")).close();
        Collections.list(Main.class.getClassLoader().getParent().getResources("absent"));
        loader = arguments.length == 1 ? Main.class.getClassLoader() : Library.open(arguments);
        if (arguments[0].equals("opening")) {
            openAtEveryDepth(arguments);
            System.out.println(successes > 0 && failures > 0 ? "survived" : "nothing ran out");
            return;
        }
        for (int task = 0; task < TASKS; task++) {
            successes = 0;
            if (arguments[0].equals("stack")) {
                atEveryDepth(task);
            } else if (arguments[0].equals("heap")) {
                try {
                    onAFullHeap(task);
                } finally {
                    ballast = null;
                }
            } else if (task == 0) {
                inAFullMetaspace();
            }
            perform(task, CLASSES.length - 1);
        }
        System.out.println(failures > 0 ? "survived" : "nothing ran out");
    }

    private static void atEveryDepth(int task) throws Exception {
        try {
            atEveryDepth(task);
        } catch (StackOverflowError end) {
            // From here on, each caller tries with one frame more to spare.
        }
        if (successes < CLASSES.length - 1) {
            try {
                perform(task, successes);
                successes++;
            } catch (StackOverflowError expected) {
                failures++;
            }
        }
    }

    private static void openAtEveryDepth(String[] arguments) throws Exception {
        try {
            openAtEveryDepth(arguments);
        } catch (StackOverflowError end) {
            // As above.
        }
        try {
            if (successes == 0) {
                loader = Library.open(arguments);
                perform(0, 0);
                successes++;
            }
        } catch (StackOverflowError expected) {
            failures++;
        } catch (RuntimeException refusal) {
            // A host reports an overflow in a plugin's start as that plugin's failure.
            if (!(refusal.getCause() instanceof StackOverflowError)) {
                throw refusal;
            }
            failures++;
        }
    }

    private static void onAFullHeap(int task) throws Exception {
        ballast = new Object[1 << 12];
        int count = 0;
        for (int size = 1 << 20; size > 0; size /= 4) {
            try {
                while (true) {
                    ballast[count] = new byte[size];
                    count++;
                }
            } catch (OutOfMemoryError full) {
                // Smaller pieces fill the gaps.
            }
        }
        while (count > 0) {
            try {
                if (successes == 0) {
                    perform(task, 0);
                    successes++;
                }
            } catch (OutOfMemoryError expected) {
                failures++;
            }
            ballast[--count] = null;
        }
    }

    private static void inAFullMetaspace() throws Exception {
        byte[] bytes = new byte[1 << 10];
        int length;
        try (InputStream input = loader.getResourceAsStream("made/p0/Empty.class")) {
            length = input.read(bytes);
        }
        List<Object> classes = new ArrayList<>();
        try {
            while (true) {
                classes.add(new Filler().define(bytes, length));
            }
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < CLASSES.length + TASKS; i++) {
                try {
                    perform(Math.max(0, i - CLASSES.length), i % CLASSES.length);
                } catch (OutOfMemoryError expected) {
                    failures++;
                }
            }
        }
        classes.clear();
        System.gc();
    }

    private static void perform(int task, int round) throws Exception {
        switch (task) {
            case 0:
                expect(loader.loadClass(CLASSES[round]).getClassLoader() == loader);
                break;
            case 1:
                try {
                    expect(loader.loadClass("made.Absent") == null);
                } catch (ClassNotFoundException absent) {
                    // As it should be.
                }
                break;
            case 2:
                expectText(loader.getResourceAsStream("made/small.txt"));
                break;
            case 3:
                expectText(loader.getResourceAsStream("made/large.txt"));
                break;
            case 4:
                expectText(loader.getResource("made/small.txt").openStream());
                break;
            case 5:
                expect(loader.getResources("made/small.txt").hasMoreElements());
                break;
            default:
                URL url = loader.getResource("made/small.txt");
                expect(((JarURLConnection) url.openConnection()).getJarFile().size() > 0);
        }
    }

    private static void expectText(InputStream input) throws Exception {
        int first = input.read();
        input.close();
        expect(first == 't');
    }

    private static void expect(boolean holds) {
        if (!holds) {
            throw new AssertionError();
        }
    }

    private static final class Filler extends ClassLoader {
        Class<?> define(byte[] bytes, int length) {
            return defineClass(null, bytes, 0, length);
        }
    }
}
