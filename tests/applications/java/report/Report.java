/** Prints the system property, or with a $ the environment variable, that each argument names. */
public final class Report {
    private Report() {}

    public static void main(String[] arguments) throws Exception {
        for (String name : arguments) {
            if (name.equals("wait")) {
                System.in.read();
            } else if (name.equals("exhaust")) {
                System.out.println(new long[1 << 28].length);
            } else if (name.equals("spawn")) {
                String java = System.getProperty("java.home") + "/bin/java";
                System.out.println(new ProcessBuilder(java, "-version").start().waitFor());
            } else if (name.startsWith("$")) {
                System.out.println(System.getenv(name.substring(1)));
            } else {
                System.out.println(System.getProperty(name));
            }
        }
    }
}
