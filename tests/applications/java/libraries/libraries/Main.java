package libraries;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.classgraph.ClassGraph;
import io.github.classgraph.ScanResult;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.Collection;
import java.util.List;
import libraries.shapes.Circle;
import org.apache.ibatis.io.ResolverUtil;
import org.apache.logging.log4j.LogManager;
import org.mockito.Mockito;
import org.reflections.Reflections;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Uses each library once. */
public final class Main {
    private static final String SHAPES = "libraries.shapes";

    private Main() {}

    /** Prints what each gives. */
    public static void main(String[] arguments) throws Exception {
        scan();
        LogManager.getLogger().warn("a message");
        String versioned = "org/apache/logging/log4j/util/StackLocator.class";
        System.out.println(ClassLoader.getSystemResource(versioned).getPath().split("!")[1]);
        ObjectMapper json = new ObjectMapper();
        System.out.println(json.version() + json.writeValueAsString(json.readTree("[1, {}]")));
        for (String url : List.of("jdbc:sqlite::memory:", "jdbc:h2:mem:")) {
            try (Connection database = DriverManager.getConnection(url)) {
                ResultSet result = database.createStatement().executeQuery("select 6 * 7");
                System.out.println(url + " " + result.next() + " " + result.getInt(1));
            }
        }
        // A final class takes an agent, which Mockito attaches.
        Circle mock = Mockito.mock(Circle.class);
        Mockito.when(mock.name()).thenReturn("mocked");
        System.out.println(mock.name());
    }

    private static void scan() throws Exception {
        var myBatis = new ResolverUtil<Shape>().findImplementations(Shape.class, SHAPES);
        print("MyBatis", myBatis.getClasses());
        print("Reflections", new Reflections("libraries").getSubTypesOf(Shape.class));
        try (var context = new AnnotationConfigApplicationContext(SHAPES)) {
            var beans = context.getBeansOfType(Shape.class).values();
            print("Spring", beans.stream().map(Shape::getClass).toList());
        }
        var resolver = new PathMatchingResourcePatternResolver();
        System.out.println(resolver.getResources("classpath*:org/apache/ibatis/io/*.class").length);
        System.out.println(resolver.getResources("classpath*:log4j*.xml").length);
        try (ScanResult result = new ClassGraph().enableClassInfo().acceptPackages(SHAPES).scan()) {
            print("ClassGraph", result.getClassesImplementing(Shape.class).loadClasses());
        }
        try (ScanResult result = new ClassGraph().acceptPaths("META-INF/services").scan()) {
            for (var driver : result.getResourcesWithLeafName("java.sql.Driver")) {
                System.out.println(new String(driver.getURL().openStream().readAllBytes()).strip());
            }
        }
    }

    private static void print(String scanner, Collection<? extends Class<?>> found) {
        System.out.println(scanner + found.stream().map(Class::getSimpleName).sorted().toList());
    }
}
