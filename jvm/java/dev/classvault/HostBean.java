package dev.classvault;

import dev.classvault.internal.HostContext;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import javax.management.JMException;
import javax.management.ObjectName;

/** A host's MXBean. Rust makes it only when asked, since JMX is slow to start. */
final class HostBean implements PluginHostMXBean {
    private final long host;
    private final ObjectName name;

    private HostBean(long host, String name) throws JMException {
        this.host = host;
        String value = name.matches("[\\w. -]+") ? name : ObjectName.quote(name);
        this.name = new ObjectName("dev.classvault:type=PluginHost,name=" + value);
    }

    private void register() throws JMException {
        ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
    }

    private void unregister() throws JMException {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    }

    @Override
    public List<Generation> getPlugins() {
        List<Generation> serving = getGenerations();
        serving.removeIf(it -> it.getState() != PluginInfo.State.SERVING);
        return serving;
    }

    @Override
    public List<Generation> getGenerations() {
        List<Generation> all = new ArrayList<>();
        for (PluginInfo info : PluginInfo.all(HostContext.generations(host))) {
            all.add(new GenerationRow(info));
        }
        return all;
    }

    @Override
    public List<Refusal> getRefusals() {
        List<Refusal> all = new ArrayList<>();
        for (Object row : HostContext.refusals(host)) {
            all.add(new RefusalRow((String[]) row));
        }
        return all;
    }

    @Override
    public Map<String, List<String>> getRetentionCauses() {
        return PluginHost.retentionCauses(host);
    }

    private static final class GenerationRow implements Generation {
        private final PluginInfo info;

        GenerationRow(PluginInfo info) {
            this.info = info;
        }

        @Override
        public String getName() {
            return info.name();
        }

        @Override
        public long getGeneration() {
            return info.generation();
        }

        @Override
        public PluginInfo.State getState() {
            return info.state();
        }

        @Override
        public String getLocation() {
            return info.location().toString();
        }

        @Override
        public String getVersion() {
            return info.version();
        }

        @Override
        public Long getSerial() {
            return info.serial();
        }

        @Override
        public String getSigner() {
            return info.signer();
        }

        @Override
        public String getExpiry() {
            return Objects.toString(info.expiry(), null);
        }
    }

    private static final class RefusalRow implements Refusal {
        private final String[] fields;

        RefusalRow(String[] fields) {
            this.fields = fields;
        }

        @Override
        public String getTime() {
            return fields[0];
        }

        @Override
        public String getSubject() {
            return fields[1];
        }

        @Override
        public PluginException.Reason getReason() {
            return PluginException.Reason.valueOf(fields[2]);
        }

        @Override
        public String getMessage() {
            return fields[3];
        }
    }
}
