package dev.classvault.maven;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.DefaultArtifact;
import org.apache.maven.artifact.handler.DefaultArtifactHandler;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Shows the goals that publish a project only its POM and its vaults. It acts around each such goal,
 * since artifacts can be attached after packing, and later modules compile against the JAR.
 */
final class PlaintextGuard implements InvocationHandler {
    private static final List<String> PUBLISHING = Arrays.asList("install", "deploy");
    private static final List<String> AT_END = Arrays.asList("installAtEnd", "deployAtEnd");
    private static final List<String> PUBLIC_TYPES = Arrays.asList("vault", "vault.asc", "pom.asc");

    private final MavenProject project;
    private final ExecutionListener next;
    private final Log log;
    private final Set<MojoExecution> publishers = new HashSet<>();
    private String packaging;
    private Artifact main;
    private List<Artifact> attached;

    private PlaintextGuard(MavenProject project, ExecutionListener next, Log log) {
        this.project = project;
        this.next = next;
        this.log = log;
    }

    /** Guards a project for the rest of the build. */
    static void install(MavenExecutionRequest request, MavenProject project, Log log) {
        synchronized (request) {
            InvocationHandler guard =
                    new PlaintextGuard(project, request.getExecutionListener(), log);
            Class<?>[] types = {ExecutionListener.class};
            Object listener = Proxy.newProxyInstance(types[0].getClassLoader(), types, guard);
            request.setExecutionListener((ExecutionListener) listener);
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (name.equals("mojoSucceeded") || name.equals("mojoFailed")) {
            restore(((ExecutionEvent) arguments[0]).getMojoExecution());
        }
        Object result;
        try {
            result = next == null ? null : method.invoke(next, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        if (name.equals("mojoStarted") && publishesProject((ExecutionEvent) arguments[0])) {
            withhold(((ExecutionEvent) arguments[0]).getMojoExecution());
        }
        return result;
    }

    private boolean publishesProject(ExecutionEvent event) throws ExpressionEvaluationException {
        MojoExecution execution = event.getMojoExecution();
        if (event.getProject().equals(project)) {
            return PUBLISHING.contains(execution.getLifecyclePhase())
                    || PUBLISHING.contains(execution.getGoal());
        }
        // With these settings, the last module's goal publishes all modules.
        Xpp3Dom configuration = execution.getConfiguration();
        for (String name : AT_END) {
            Xpp3Dom setting = configuration == null ? null : configuration.getChild(name);
            if (setting != null) {
                Object value =
                        new PluginParameterExpressionEvaluator(event.getSession(), execution)
                                .evaluate(setting.getValue());
                return Boolean.parseBoolean(
                        value == null ? setting.getAttribute("default-value") : value.toString());
            }
        }
        return false;
    }

    private synchronized void withhold(MojoExecution publisher) throws ReflectiveOperationException {
        if (publishers.isEmpty()) {
            packaging = project.getPackaging();
            main = project.getArtifact();
            attached = new ArrayList<>(project.getAttachedArtifacts());
            List<Artifact> shown = new ArrayList<>(attached);
            shown.removeIf(artifact -> !PUBLIC_TYPES.contains(artifact.getType()));
            show("pom", pomArtifact(), shown);
            log.info(
                    "Publishing only the POM and the vault of "
                            + project.getArtifactId()
                            + "; classvault.publishPlaintext would add its JAR and the rest");
        }
        publishers.add(publisher);
    }

    private synchronized void restore(MojoExecution publisher) throws ReflectiveOperationException {
        if (publishers.remove(publisher) && publishers.isEmpty()) {
            List<Artifact> since = new ArrayList<>(project.getAttachedArtifacts());
            since.removeAll(attached);
            attached.addAll(since);
            show(packaging, main, attached);
        }
    }

    private Artifact pomArtifact() {
        return new DefaultArtifact(
                project.getGroupId(),
                project.getArtifactId(),
                project.getVersion(),
                null,
                "pom",
                null,
                new DefaultArtifactHandler("pom"));
    }

    private void show(String type, Artifact artifact, List<Artifact> others)
            throws ReflectiveOperationException {
        // Maven has no public way to detach an artifact.
        Method setter = MavenProject.class.getDeclaredMethod("setAttachedArtifacts", List.class);
        setter.setAccessible(true);
        setter.invoke(project, others);
        project.setPackaging(type);
        project.setArtifact(artifact);
    }
}
