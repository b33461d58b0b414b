<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>logback %level %msg%n</pattern></encoder>
  </appender>
  <logger name="org.flywaydb.core.internal.command.DbMigrate" level="INFO"/>
  <root level="WARN"><appender-ref ref="console"/></root>
</configuration>
