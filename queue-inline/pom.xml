<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.siding</groupId>
    <artifactId>siding</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>queue-inline</artifactId>
  <description>Queues that run jobs on the caller's thread.</description>

  <properties>
    <module.name>dev.siding.inline</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.siding</groupId>
      <artifactId>queue-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
