<Configuration>
  <Appenders>
    <Console name="console"><PatternLayout pattern="log4j %level %C %M %m%n"/></Console>
  </Appenders>
  <Loggers>
    <Root level="warn"><AppenderRef ref="console"/></Root>
  </Loggers>
</Configuration>
