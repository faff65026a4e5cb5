<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %msg%n</pattern>
    </encoder>
  </appender>
  <!-- It takes a thread that was kept waiting for a slow filter. -->
  <logger name="org.jobrunr.jobs.filters" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
